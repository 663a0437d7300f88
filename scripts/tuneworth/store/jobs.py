"""This module describes a training job, and the receipt that lists the job's records.

Snakemake deletes the outputs of a failed job, so records are not declared as outputs. A job's only
output is its receipt, whose name holds a digest of the job. A changed job therefore has no receipt
and runs again, even if Snakemake's own metadata is lost.
"""

import argparse
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tuneworth.core.seeds import canonical, digest
from tuneworth.core.struct import Struct
from tuneworth.store.files import file_checksum
from tuneworth.store.records import DamagedRecord, Stored, read_record, write_record

START_UP_MINUTES = 10
# Time estimates are rough, and a job that the scheduler kills loses its current replicate.
RUNTIME_MARGIN = 3


class Receipt(Struct):
    """A receipt is the output file of a finished training job."""

    records: dict[Path, str]  # This has the checksum of each record that the job made or reused.
    computed: int  # This counts the results that the job had to compute.
    timed_out_at: float | None = None  # This is the shortest time limit that any record hit.


@dataclass(frozen=True, eq=False)
class Job:
    """A job is one run of a training script, as the plan describes it to Snakemake.

    `label` names it in paths and logs, as slugs joined by slashes. `spec` is the script's argument.
    `seconds` and `memory_mb` are estimates, and `after` lists the jobs that must finish first.
    `time_limit` is in seconds per replicate, and is no part of `spec`, since it affects only the
    results that timed out.
    """

    rule: str
    label: str
    spec: Struct
    dataset: str
    seconds: float
    memory_mb: int
    after: tuple["Job", ...] = ()
    time_limit: float = 0

    # For a job whose usable records can change although no file does, this returns today's.
    counting_records: Callable[[], Iterable[Path | None]] = tuple

    @cached_property
    def argument(self) -> str:
        """This is `spec` as JSON, which the script receives as `--job`."""
        return canonical(self.spec.as_json())

    @cached_property
    def key(self) -> str:
        """This is the value of Snakemake's `job` wildcard."""
        return f"{self.label}.{digest(self.argument)[:12]}"

    def receipt(self, output_dir: Path, forced: bool = False) -> Path:
        """Return the path of the latest receipt if it is still valid, and otherwise a new path.

        Snakemake runs a job whose output is missing, so a new path reruns the job without deleting
        anything.
        """
        latest, number = None, 1
        path = receipt_path(output_dir, self.rule, self.key)
        while path.exists():
            latest, number = path, number + 1
            path = receipt_path(output_dir, self.rule, f"{self.key}~{number}")
        return latest if latest and not forced and self._is_valid(latest) else path

    def _is_valid(self, path: Path) -> bool:
        """Return False if a record is missing, has changed, or timed out under a shorter limit."""
        try:
            receipt = read_record(path, Receipt)
        except DamagedRecord:
            return False
        timed_out = receipt.timed_out_at is not None and receipt.timed_out_at < self.time_limit
        if timed_out or not receipt.records.keys() >= set(self.counting_records()):
            return False
        written = path.stat().st_mtime
        return all(
            _is_unchanged(record, checksum, since=written)
            for record, checksum in receipt.records.items()
        )

    def runtime_minutes(self, attempt: int) -> int:
        """Return the minutes to request from the scheduler for this attempt.

        From the third attempt they include the time limit, so that a hanging fit can reach it.
        """
        extra_minutes = math.ceil(self.time_limit / 60) if attempt >= 3 else 0
        return extra_minutes + requested_minutes(self.seconds, attempt)

    def memory(self, attempt: int) -> int:
        """Return the megabytes to request, which double with each attempt."""
        return self.memory_mb << (attempt - 1)


def requested_minutes(estimated_seconds: float, attempt: int) -> int:
    """Return an estimate plus a safety margin in minutes, doubled for each further attempt."""
    minutes = START_UP_MINUTES + math.ceil(RUNTIME_MARGIN * estimated_seconds / 60)
    return minutes << (attempt - 1)


def _is_unchanged(record: Path, checksum: str, since: float) -> bool:
    """Return whether a record has this checksum. It is read only if touched after `since`."""
    return record.exists() and (record.stat().st_ctime < since or file_checksum(record) == checksum)


class JobRun:
    """A job run collects the records of a running job, and finally writes its receipt."""

    def __init__(self, output: Path, last_try: bool = True) -> None:
        self.output = output
        self.computed = 0
        self.last_try = last_try  # If true, Snakemake will not retry the job with more memory.
        self._records: dict[Path, float | None] = {}
        self.forced_at = forced_since(output)

    def reusable(self, path: Path | None) -> Path | None:
        """Return the record's path, or None if the job is forced and must compute it again.

        A retry of a forced job reuses the records that an earlier attempt has already replaced.
        """
        if path and self.forced_at and path.stat().st_mtime < self.forced_at:
            return None
        return path

    def note(self, path: Path, timed_out_at: float | None = None) -> None:
        """Add a record to the receipt, with the time limit that it hit, if any."""
        self._records[path] = timed_out_at

    def finish(self, output: Struct | None = None) -> None:
        """Write the job's output, which is its receipt unless another is given."""
        timeouts = [limit for limit in self._records.values() if limit is not None]
        receipt = Receipt(
            records={path: file_checksum(path) for path in self._records},
            computed=self.computed,
            timed_out_at=min(timeouts, default=None),
        )
        write_record(self.output, output or receipt)
        forced_marker(self.output).unlink(missing_ok=True)


def receipt_path(output_dir: Path, rule: str, key: str) -> Path:
    return output_dir / "workflow" / rule / f"{key}.json"


def forced_marker(output: Path) -> Path:
    """Return the path of the file that exists from when a job is forced until it finishes."""
    return output.with_suffix(".forced")


def forced_since(output: Path) -> float:
    """Return the time at which the job was forced, or 0. Older records are computed again."""
    marker = forced_marker(output)
    return marker.stat().st_mtime if marker.exists() else 0


def job_arguments(description: str | None, spec: type[Stored]) -> tuple[Stored, JobRun, float]:
    """Parse a training script's command line into its job, its JobRun and its time limit."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--job", type=spec.model_validate_json, required=True)
    parser.add_argument("--receipt", type=Path, required=True)
    parser.add_argument("--time-limit", type=float, default=0, help="seconds a replicate")
    parser.add_argument("--retries-left", type=int, default=0)
    args = parser.parse_args()
    return args.job, JobRun(args.receipt, last_try=not args.retries_left), args.time_limit
