"""Build report.html from the tables and figures, and findings.txt from its opening."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record
from tuneworth.reporting.page import write_report

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    write_report(read_record(args.plan))
