"""Predict a config's CPU hours, wall time and disk use from the timed samples."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record
from tuneworth.reporting.forecast import write_forecast

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
parser.add_argument("--timings", type=Path, nargs="*", required=True)
parser.add_argument("--cores", type=int, required=True)
args = parser.parse_args()

with exit_on_user_error():
    timings = {key: value for path in args.timings for key, value in read_record(path).items()}
    print(write_forecast(read_record(args.plan), timings, args.cores))
