"""Learn an algorithm's default from the stored trials: on all datasets, and without each fold."""

import argparse
from pathlib import Path

from tuneworth.analysis.defaults import held_out_defaults
from tuneworth.analysis.surrogate import read_trials
from tuneworth.analysis.tunability import learn_default
from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record, write_record
from tuneworth.core.spaces import parse_space

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
parser.add_argument("--algorithm", required=True)
parser.add_argument("--output", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    plan = read_record(args.plan)
    config, algorithm = plan["config"], plan["algorithms"][args.algorithm]
    metric = config["tuning"]["metrics"][algorithm["task"]][0]
    families = {name: dataset["family"] for name, dataset in plan["datasets"].items()}
    trials, space = read_trials(plan, args.algorithm, metric), parse_space(algorithm["space"])
    learned = {
        "params": learn_default(trials, space, families, config["seed"]),
        "held_out": held_out_defaults(trials, space, families, config["seed"]),
    }
    write_record(args.output, learned | {"algorithm": args.algorithm, "metric": metric})
