"""Plot the datasets, each algorithm's improvements and the hp_scores."""

import argparse
from pathlib import Path

from tuneworth.core.errors import exit_on_user_error
from tuneworth.core.records import read_record
from tuneworth.reporting.paper_figures import plot_paper_figures
from tuneworth.reporting.study import Study

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--plan", type=Path, required=True)
args = parser.parse_args()

with exit_on_user_error():
    plot_paper_figures(Study(read_record(args.plan)))
