"""Time one network on each dataset of the network study."""

import argparse
import time
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record, write_record
from tuneworth.core.seeds import canonical
from tuneworth.nn.training import Trainer

imports = time.process_time()
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
parser.add_argument("--output", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    plan, timings = read_record(args.plan), {}
    for name, estimates in plan["forecast"]["nn"].items():
        started = time.process_time()
        trainer = Trainer(Path(plan["datasets"][name]["folder"]), estimates["settings"])
        trainer.train(estimates["sample"])  # the first one compiles
        compiled = time.process_time()
        result = trainer.train(estimates["sample"])
        network = time.process_time() - compiled
        timings[name] = {
            "network": network,
            "start_up": imports + max(compiled - started - network, 0),
            "result_bytes": len(canonical(result)),
        }
    write_record(args.output, {"networks": timings})
