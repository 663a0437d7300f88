"""Set the learned defaults' test gains beside tuning's, and export the defaults as YAML."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record
from tuneworth.reporting.defaults_table import write_learned_defaults
from tuneworth.reporting.study import Study

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
parser.add_argument("--tried", type=Path, required=True, help="the folder of try_defaults' records")
args = parser.parse_args()

with exit_on_user_error():
    write_learned_defaults(Study(read_record(args.plan)), args.tried)
