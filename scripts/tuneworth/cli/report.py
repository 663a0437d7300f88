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
from tuneworth.study import Counts

add_arguments = add_study_arguments


def run(args: argparse.Namespace) -> int:
    files = enter_study(args)
    plan = plan_as_run(files, for_report=True)
    snapshot = plan.as_snapshot(_describe_progress(plan.progress()))
    print(*[snapshot.tuning.snapshot, *snapshot.notes_on_earlier_records()], sep="\n", flush=True)
    # Given a snapshot, the workflow leaves out every rule that trains. A run may hold the lock.
    with tempfile.TemporaryDirectory() as folder:
        write_text(saved := Path(folder, "plan.json"), snapshot.text)
        os.environ[SNAPSHOT] = str(saved)
        try:
            code = run_workflow(
                ["report", "--forceall", "--nolock", "--cores", "all"], RunLog(quiet=True)
            )
        finally:
            del os.environ[SNAPSHOT]
            _mark_outdated(plan.out)
    if code == 0:
        print(f"Report: {(plan.out / 'report.html').resolve()}")
    return code


def _describe_progress(progress: dict[str, Counts]) -> str:
    if not any(counts.done + counts.failed for counts in progress.values()):
        raise UserError("there are no records for these settings yet. Start with `tuneworth run`.")
    lacking = [
        f"{n.remaining:,} of {sum(n):,} {kind}" for kind, n in progress.items() if n.remaining
    ]
    state = f"an unfinished run, which lacks {', '.join(lacking)}" if lacking else "a finished run"
    return f"Built from the records of {state}."


def _mark_outdated(output_dir: Path) -> None:
    """Have the next run make its own tables again.

    Its plan's file gains a line: a running workflow still needs the file, and a touch alone is not
    enough for Snakemake, which compares checksums.
    """
    for path in plan_folder(output_dir).glob("[!.]*.json"):
        write_text(path, path.read_text(encoding="utf-8") + "\n")
