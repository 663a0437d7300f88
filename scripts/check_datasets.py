"""Refuse, before any training, the datasets that a study's settings cannot split."""

import argparse
import json
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import write_record
from tuneworth.data.fitness import check_datasets

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--study", choices=["tuning", "nn"], required=True)
parser.add_argument("--settings", type=json.loads, required=True)
parser.add_argument("--summaries", type=Path, nargs="*", required=True)
parser.add_argument("--gate", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    warnings = check_datasets(args.summaries, args.study, args.settings)
    write_record(args.gate, {"settings": args.settings, "warnings": warnings})
