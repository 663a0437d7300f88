"""Import every algorithm and check its space, so that a fault shows before training starts."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.files import slug
from tuneworth.core.records import read_record, write_record
from tuneworth.tuning.checks import check_algorithm, library_defaults

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    plan = read_record(args.plan)
    folder = Path(plan["config"]["output_dir"], "tuning", "algorithms")
    for name, algorithm in plan["algorithms"].items():
        check_algorithm(algorithm)
        write_record(folder / f"{slug(name)}.json", {"defaults": library_defaults(algorithm)})
