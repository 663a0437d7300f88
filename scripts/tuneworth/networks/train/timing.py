"""One timed network, for the forecast."""

import time

from tuneworth.networks.plan import DatasetPlan
from tuneworth.networks.records import NetworkTiming
from tuneworth.networks.settings import Configuration, Levels
from tuneworth.networks.train.training import Trainer


def time_network(part: DatasetPlan, levels: Levels, import_seconds: float) -> NetworkTiming:
    network = Configuration(**{name: values[-1] for name, values in levels.items()})
    started = time.process_time()
    trainer = Trainer(part.training.data, part.training.settings)
    trainer.train(network)  # the first one compiles
    compiled = time.process_time()
    result = trainer.train(network)
    seconds = time.process_time() - compiled
    start_up = import_seconds + max(compiled - started - seconds, 0)
    return NetworkTiming(
        network=seconds, start_up=start_up, result_bytes=len(result.model_dump_json())
    )
