"""Take in the records of a run on another machine. Each is checked, and nothing is overwritten.
The next run trains only what is still missing."""

import argparse
import sys
from pathlib import Path

from tuneworth.cli.config_paths import add_study_arguments, enter_study, plan_as_run
from tuneworth.cli.status import show_status
from tuneworth.core.wording import counted
from tuneworth.pipeline.merge import find_results, merge_records

_MAX_FAULTS_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the other run's results")
    add_study_arguments(parser)


def run(args: argparse.Namespace) -> int:
    """Merge the records and print the status. Return the exit status 1 if any was damaged."""
    folder = args.folder.expanduser().absolute()
    files = enter_study(args)
    output_dir = plan_as_run(files).out
    summary = merge_records(find_results(folder, output_dir), output_dir)
    message = f"Took in {counted(summary.taken, 'record')}."
    if summary.present:
        message += f" {summary.present:,} that were here already stay as they are."
    print(f"{message}\n")
    show_status(plan_as_run(files))
    if summary.faults:
        left_out = f"\nLeft out {counted(len(summary.faults), 'damaged record')}:"
        print(left_out, *summary.faults[:_MAX_FAULTS_SHOWN], sep="\n", file=sys.stderr)
    return 1 if summary.faults else 0
