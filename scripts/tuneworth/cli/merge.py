"""Take in the records of a run on another machine. Each is checked, and nothing is overwritten.
The next run trains only what is still missing."""

import argparse
import sys
from pathlib import Path

from tuneworth.cli.config_paths import add_study_arguments, enter_study, plan_as_run
from tuneworth.cli.status import show_status
from tuneworth.core.wording import counted
from tuneworth.pipeline.merge import find_results, merge_records

_MOST_FAULTS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="the other run's results")
    add_study_arguments(parser)


def run(args: argparse.Namespace) -> int:
    folder = args.folder.expanduser().absolute()
    files = enter_study(args)
    ours = plan_as_run(files).out
    merged = merge_records(find_results(folder, ours), ours)
    present = f" {merged.present:,} that were here already stay as they are." * bool(merged.present)
    print(f"Took in {counted(merged.taken, 'record')}.{present}\n")
    show_status(plan_as_run(files))
    if merged.faults:
        left_out = f"\nLeft out {counted(len(merged.faults), 'damaged record')}:"
        print(left_out, *merged.faults[:_MOST_FAULTS], sep="\n", file=sys.stderr)
    return int(bool(merged.faults))
