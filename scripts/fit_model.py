"""Search once more on all rows of a dataset, and save its recommended model."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record
from tuneworth.tuning.final_model import save_recommended_model

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
parser.add_argument("--dataset", required=True)
parser.add_argument("--ranking", type=Path, required=True)
parser.add_argument("--model", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    plan = read_record(args.plan)
    save_recommended_model(plan, args.dataset, args.ranking, args.model.with_suffix(""))
