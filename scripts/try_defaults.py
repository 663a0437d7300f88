"""Fit an algorithm's learned defaults on the datasets that they were not learned on."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record, write_record
from tuneworth.tuning.trial_of_defaults import try_learned_defaults

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
parser.add_argument("--learned", type=Path, required=True)
parser.add_argument("--output", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    learned = read_record(args.learned)
    scores = try_learned_defaults(read_record(args.plan), learned)
    write_record(args.output, learned | {"scores": scores})
