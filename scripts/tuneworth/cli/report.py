"""Build the tables and the page from the records on disk, and train nothing. It serves a run that
is unfinished, or that an earlier version of the code made."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from tuneworth.cli import located
from tuneworth.core.errors import UserError
from tuneworth.core.records import Record
from tuneworth.plan.progress import adopt_earlier_records, count_progress
from tuneworth.plan.software import SCRIPTS
from tuneworth.plan.study import mark_outdated, write_plan

STEPS = {
    "tuning": [
        "gather_tuning",
        "write_tuning_tables",
        "plot_tuning",
        "estimate_tunability",
        "write_advice",
    ],
    "nn": ["gather_nn", "write_nn_tables", "plot_nn"],
}

add_arguments = located.add_arguments


def run(args: argparse.Namespace) -> int:
    plan = located.locate_plan(args)
    description = plan.description
    description["snapshot"] = _describe_records(description)
    print(description["snapshot"], flush=True)
    steps = [step for study in STEPS if plan.config[study]["datasets"] for step in STEPS[study]]
    try:
        _run_steps([*steps, "build_report"], description)
    finally:
        mark_outdated(plan.output_dir)
    print(f"Report: {(plan.output_dir / 'report.html').resolve()}")
    return 0


def _describe_records(description: Record) -> str:
    earlier = adopt_earlier_records(description)
    progress = count_progress(description)
    if not any(done + failed for done, failed, _ in progress.values()):
        raise UserError("there are no records for these settings yet. Start with `tuneworth run`.")
    lacking = [
        f"{left:,} of {done + failed + left:,} {kind}"
        for kind, (done, failed, left) in progress.items()
        if left
    ]
    state = f"an unfinished run, which lacks {', '.join(lacking)}" if lacking else "a finished run"
    origin = "Some or all were made by an earlier version of the code or of its libraries."
    return f"Built from the records of {state}. {origin if earlier else ''}".strip()


def _run_steps(steps: list[str], description: Record) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_plan(file := Path(folder, "plan.json"), description)
        for step in steps:
            if subprocess.run([sys.executable, SCRIPTS / f"{step}.py", "--plan", file]).returncode:
                raise UserError(f"the step {step} failed, for the reason above.")
