"""Count the work that is done, has failed and remains. It is safe while a run is going."""

import argparse

from tuneworth.cli import located
from tuneworth.plan.progress import count_progress

add_arguments = located.add_arguments


def run(args: argparse.Namespace) -> int:
    progress = count_progress(located.locate_plan(args).description)
    print(f"{'':20}{'done':>10}{'failed':>10}{'remaining':>11}")
    for kind, (done, failed, remaining) in progress.items():
        print(f"{kind:20}{done:>10}{failed:>10}{remaining:>11}")
    if any(failed for _, failed, _ in progress.values()):
        print("\nFailed counts skipped, undefined and diverged too. The report gives the causes.")
    return 0
