"""Write the verdicts, and the advice on models, budgets, searches and parameters."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record
from tuneworth.reporting.advice import write_advice
from tuneworth.reporting.study import Study

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    write_advice(Study(read_record(args.plan)))
