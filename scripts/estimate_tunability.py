"""Fit surrogates to the stored trials, and measure how much each parameter matters."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record
from tuneworth.reporting.parameters import write_estimates
from tuneworth.reporting.study import Study

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
parser.add_argument("--algorithm", default="", help="its name or slug; without it, every one")
args = parser.parse_args()

with exit_on_user_error():
    write_estimates(Study(read_record(args.plan)), args.algorithm)
