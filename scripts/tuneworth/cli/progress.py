"""This module shortens Snakemake's log to a line per finished job, and each failure's cause."""

import logging
import re
import sys
import textwrap
import time
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from tuneworth.core.errors import INTERRUPTED, disk_fault, suggest
from tuneworth.core.extensions import WORKFLOW
from tuneworth.pipeline.plan import Plan
from tuneworth.pipeline.signals import stop_requested
from tuneworth.pipeline.snakemake_internals import NOTHING_TO_DO, run_snakemake
from tuneworth.sources.summaries import checked_networks_path, checked_path
from tuneworth.store.records import CheckResult, read_record

TARGETS = ["all", "decide", "tuning", "nn", "report", "forecast", "models", "defaults"]
LOCKED = (
    "tuneworth: this folder is locked by another run. Wait for it, or stop it.\n"
    "If it was killed on another machine, lift its lock with `tuneworth run --unlock`."
)


def run_workflow(arguments: list[str], log: "RunLog") -> int:
    """Run the workflow with these arguments for Snakemake, and return the exit status."""

    class Handler(LogHandlerBase):
        writes_to_stream = not log.raw  # If this is false, Snakemake prints its own log.
        writes_to_file = needs_rulegraph = has_formatter = False
        has_filter = True

        def emit(self, record: logging.LogRecord) -> None:
            log.handle(record)

    # On a full disk, every line for Snakemake's log file would otherwise print a traceback.
    logging.raiseExceptions = False
    code = run_snakemake(["--snakefile", str(WORKFLOW / "Snakefile"), *arguments], Handler)
    log.close(code)
    return INTERRUPTED if stop_requested.is_set() else code


@dataclass
class RunLog:
    """This class prints the progress of a run from Snakemake's log events, and keeps its plan."""

    raw: bool = False  # If true, Snakemake's own log is shown instead of ours.
    quiet: bool = False  # If true, only failures are shown.
    ran: bool = False  # This stays false for a dry run, --unlock and the like.
    plan: Plan | None = None
    folder: Path = field(default_factory=Path.cwd)  # This is the workflow's working directory.
    _started: float = field(default_factory=time.monotonic)
    # This maps each job's ID to its rule and wildcards.
    _jobs: dict[int, list[str]] = field(default_factory=dict)
    _finished: list[str] = field(default_factory=list)
    _printed: set[str] = field(default_factory=set)
    # Snakemake's informational messages are shown only if no job is planned.
    _remarks: list[str] | None = field(default_factory=list)
    _failed: bool = False

    def handle(self, record: Any) -> None:
        match getattr(record, "event", None):
            case LogEvent.RUN_INFO:
                self._remarks = None
                self._print_once(f"Steps to run: {record.stats['total']}", routine=True)
            case LogEvent.JOB_INFO:
                names = [text for name, text in record.wildcards.items() if name != "digest"]
                label = [re.sub(r"\.[0-9a-f]{12}(~\d+)?$", "", name) for name in names]
                self._jobs[record.jobid] = [record.rule_name, *label]
            case LogEvent.JOB_FINISHED:
                self._finished = self._jobs.get(record.job_id, [])
            case LogEvent.PROGRESS:
                self._show_progress(record.done, record.total)
            # A signal to the whole group can end a job just before our own handler has run.
            case LogEvent.JOB_ERROR if not stop_requested.wait(0.2):
                self._show_failure(record)
            case LogEvent.ERROR if record.exception == "LockException":
                self._print_once(LOCKED)
            case LogEvent.ERROR if record.exception == "MissingRuleException":
                name = record.getMessage().partition(" produce ")[2].partition(" (if ")[0].strip()
                self._print_once(f"tuneworth: unknown target {name!r}. {suggest(name, TARGETS)}")
            case LogEvent.ERROR if fault := disk_fault(record.getMessage()):
                self._failed = True
                self._print_once(f"tuneworth: {fault}")
            case LogEvent.ERROR | None if not stop_requested.is_set():
                self._handle_message(record)

    def close(self, code: int) -> None:
        for remark in (self._remarks or []) if code == 0 else []:
            self._print_once(remark)

    def _handle_message(self, record: Any) -> None:
        text = record.getMessage().strip()
        if hasattr(record, "plan"):
            self.plan, self.folder = record.plan, record.folder
        elif text == NOTHING_TO_DO:
            self.ran, self._remarks = True, None
            self._print_once("Everything is up to date.")
        elif record.levelno < logging.WARNING:
            if self._remarks is not None:
                self._remarks.append(text)
        # Snakemake follows a failure with messages of its own, which add nothing to its cause.
        elif hasattr(record, "changed_input") or not (
            self._failed or (getattr(record, "exception", "") == "RuleException" and self._jobs)
        ):
            self._print_once(text)

    def _show_progress(self, done: int, total: int) -> None:
        self.ran = True
        elapsed = timedelta(seconds=round(time.monotonic() - self._started))
        line = f"[{done:>{len(str(total))}}/{total}] {elapsed}  {' '.join(self._finished)}"
        self._print_once(line, routine=True)
        if self.plan and self._finished and self._finished[0].startswith("check_"):
            path = self.folder / checked_path(self.plan.out, *self._finished[1:])
            if self._finished == ["check_networks"]:
                path = self.folder / checked_networks_path(self.plan.out)
            for note in read_record(path, CheckResult).notes if path.exists() else []:
                self._print_once(note, even_raw=True)
        if self.plan and self._finished[:1] == ["check_datasets"]:
            # Only now is it known whether a new reader gives the same values. A copy of the plan
            # has no cached scans of the folders.
            for note in Plan.model_validate(self.plan.as_json()).notes_on_earlier_records():
                self._print_once(note, even_raw=True)

    def _show_failure(self, record: Any) -> None:
        self._failed = True
        logs = [self.folder / name for name in record.log if (self.folder / name).is_file()]
        text = "".join(path.read_text("utf-8", errors="replace") for path in logs).strip()
        causes = filter(
            None,
            [record.rule_msg, text or "It left no message, so it was killed, or the disk is full."],
        )
        details = textwrap.indent("\n".join(causes), "  ")
        self._print_once(f"A job failed. From {', '.join(record.log)}:\n{details}")

    def _print_once(self, text: str, routine: bool = False, even_raw: bool = False) -> None:
        if (
            text not in self._printed
            and (even_raw or not self.raw)
            and not (routine and self.quiet)
        ):
            with suppress(OSError):  # The terminal may have been closed.
                print(text, file=sys.stderr, flush=True)
        self._printed.add(text)
