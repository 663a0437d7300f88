"""Gather the tuning study's records into replicates.csv and leaders.csv."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.files import csv_rows
from tuneworth.core.records import read_record
from tuneworth.tuning.gather import LEADER_COLUMNS, REPLICATE_COLUMNS, gather_rows

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    plan = read_record(args.plan)
    folder = Path(plan["config"]["output_dir"], "tuning")
    with (
        csv_rows(folder / "replicates.csv", REPLICATE_COLUMNS) as write_replicate,
        csv_rows(folder / "leaders.csv", LEADER_COLUMNS) as write_leader,
    ):
        for replicate, leaders in gather_rows(plan):
            write_replicate(replicate)
            for leader in leaders:
                write_leader(leader)
