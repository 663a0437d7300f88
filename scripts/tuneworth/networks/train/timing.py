"""This module times one network, from which the cost of the whole study is forecast."""

import time

from tuneworth.networks.plan import DatasetPlan
from tuneworth.networks.records import NetworkTiming
from tuneworth.networks.settings import Levels
from tuneworth.networks.train.training import Trainer
from tuneworth.store.own_code import make_importable


def time_network(dataset_plan: DatasetPlan, levels: Levels, import_seconds: float) -> NetworkTiming:
    """Measure the CPU time of the network that has the last value of each hyperparameter."""
    training = dataset_plan.training
    network = training.settings.configuration({name: values[-1] for name, values in levels.items()})
    make_importable(training.code_folder)
    started = time.process_time()
    trainer = Trainer(training.data, training.settings)
    trainer.train(network)  # The first training includes the compilation.
    compiled = time.process_time()
    result = trainer.train(network)
    seconds = time.process_time() - compiled
    start_up = import_seconds + max(compiled - started - seconds, 0)
    return NetworkTiming(
        network=seconds, start_up=start_up, result_bytes=len(result.model_dump_json())
    )
