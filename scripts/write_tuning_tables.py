"""Write Tables 1, 2 and 3 and the table of failures."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record
from tuneworth.reporting.failures import write_failures
from tuneworth.reporting.paper_tables import write_paper_tables
from tuneworth.reporting.study import Study

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    study = Study(read_record(args.plan))
    write_paper_tables(study)
    write_failures(study)
