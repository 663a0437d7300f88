"""Build the tables and the page from the records on disk, and train nothing. It serves a run that
is unfinished, or that an earlier version of the code made."""

import argparse
import os
import tempfile
from pathlib import Path

from tuneworth.cli.config_paths import add_study_arguments, enter_study, plan_as_run
from tuneworth.cli.progress import RunLog, run_workflow
from tuneworth.core.errors import UserError
from tuneworth.pipeline.plan import SNAPSHOT, plan_folder
from tuneworth.store.files import write_text
from tuneworth.study import RecordCounts

add_arguments = add_study_arguments


def run(args: argparse.Namespace) -> int:
    """Run the workflow's report rules on the existing records, and return the exit status."""
    files = enter_study(args)
    plan = plan_as_run(files, for_report=True)
    snapshot = plan.as_snapshot(_describe_progress(plan.progress()))
    print(snapshot.tuning.snapshot, *snapshot.notes_on_earlier_records(), sep="\n", flush=True)
    # With a snapshot, the workflow leaves out every rule that trains. It takes no lock, because a
    # run may be in progress and hold it.
    with tempfile.TemporaryDirectory() as folder:
        plan_file = Path(folder, "plan.json")
        write_text(plan_file, snapshot.text)
        os.environ[SNAPSHOT] = str(plan_file)
        try:
            exit_status = run_workflow(
                ["report", "--forceall", "--nolock", "--cores", "all"], RunLog(quiet=True)
            )
        finally:
            del os.environ[SNAPSHOT]
            _mark_outdated(plan.out)
    if exit_status == 0:
        print(f"Report: {(plan.out / 'report.html').resolve()}")
    return exit_status


def _describe_progress(progress: dict[str, RecordCounts]) -> str:
    """Say in one sentence how far the run has come, or raise a UserError if it has no records."""
    if not any(counts.done + counts.failed for counts in progress.values()):
        raise UserError("there are no records for these settings yet. Start with `tuneworth run`.")
    remaining = [
        f"{counts.remaining:,} of {sum(counts):,} {kind}"
        for kind, counts in progress.items()
        if counts.remaining
    ]
    state = (
        f"an unfinished run, which lacks {', '.join(remaining)}" if remaining else "a finished run"
    )
    return f"Built from the records of {state}."


def _mark_outdated(output_dir: Path) -> None:
    """Make the next run write its tables again, in place of those that this command wrote.

    A blank line is appended to the run's saved plan. Deleting the file could break a run in
    progress, and touching it is not enough, because Snakemake compares checksums.
    """
    for path in plan_folder(output_dir).glob("[!.]*.json"):
        write_text(path, path.read_text(encoding="utf-8") + "\n")
