"""Count the work that is done, has failed and remains. It is safe while a run is going."""

import argparse

from tuneworth.cli.config_paths import add_study_arguments, enter_study, plan_as_run
from tuneworth.pipeline.plan import Plan


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_study_arguments(parser)
    parser.add_argument("--keep-outdated", action="store_true", help="as given to the run")


def run(args: argparse.Namespace) -> int:
    plan = plan_as_run(enter_study(args), args.keep_outdated)
    show_status(plan)
    return 0


def show_status(plan: Plan) -> None:
    """Print the counts of each kind of work, and any notes on records from earlier runs."""
    progress = plan.progress()
    print(f"{'':20}{'done':>10}{'failed':>10}{'remaining':>11}")
    for kind, (done, failed, remaining) in progress.items():
        print(f"{kind:20}{done:>10}{failed:>10}{remaining:>11}")
    if any(counts.failed for counts in progress.values()):
        print(
            "\n“Failed” includes skipped, undefined and diverged work. The report has the causes."
        )
    for note in plan.notes_on_earlier_records():
        print(f"\n{note}")
