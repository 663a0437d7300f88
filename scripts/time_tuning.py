"""Time a few fits of every algorithm on a few of the datasets."""

import argparse
import time
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record, write_record
from tuneworth.tuning.timing import time_algorithm

start_up = time.process_time()  # the imports, which every job pays for
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
parser.add_argument("--output", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    plan = read_record(args.plan)
    algorithms = {
        name: time_algorithm(plan, name, plan["forecast"]["tuning"][algorithm["task"]])
        for name, algorithm in plan["algorithms"].items()
    }
    write_record(args.output, {"start_up": start_up, "algorithms": algorithms})
