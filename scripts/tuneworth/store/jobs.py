"""What a training job is, and the receipt that it leaves.

Snakemake deletes a failed job's outputs, so records are not outputs. A job's one output is a
receipt, whose name holds a digest of the job: changed work has no receipt, whatever became of
Snakemake's own metadata.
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
# Estimates are rough, and a job killed for time loses its replicate.
RUNTIME_MARGIN = 3


class Receipt(Struct):
    records: dict[Path, str]  # those that the job made or found, with their checksums
    computed: int  # how many results were not there already
    timed_out_at: float | None = None  # the shortest time limit that one of them ran into


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    label: str  # slugs joined by slashes, for the receipt's path and for people
    spec: Struct  # all that the script is told
    dataset: str
    seconds: float  # estimated
    memory_mb: int  # estimated
    after: tuple["Job", ...] = ()
    time_limit: float = 0  # seconds a replicate. Not in `spec`: it decides only what timed out

    # Where the records that count can change without a file changing: which count now.
    counting_records: Callable[[], Iterable[Path | None]] = tuple

    @cached_property
    def argument(self) -> str:
        return canonical(self.spec.as_json())

    @cached_property
    def key(self) -> str:
        """The value of the `job` wildcard."""
        return f"{self.label}.{digest(self.argument)[:12]}"

    def receipt(self, output_dir: Path, forced: bool = False) -> Path:
        """The latest receipt if it still holds, and otherwise the next in a numbered series.

        Snakemake runs a job whose output is missing, so a new name reruns it and deletes nothing.
        """
        latest, number = None, 1
        path = receipt_path(output_dir, self.rule, self.key)
        while path.exists():
            latest, number = path, number + 1
            path = receipt_path(output_dir, self.rule, f"{self.key}~{number}")
        return latest if latest and not forced and self._is_valid(latest) else path

    def _is_valid(self, path: Path) -> bool:
        """False if a record is gone or has changed, or timed out under a shorter limit."""
        try:
            receipt = read_record(path, Receipt)
        except DamagedRecord:
            return False
        timed_out = receipt.timed_out_at is not None and receipt.timed_out_at < self.time_limit
        if timed_out or not receipt.records.keys() >= set(self.counting_records()):
            return False
        written = path.stat().st_mtime
        return all(_is_unchanged(*item, since=written) for item in receipt.records.items())

    def runtime_minutes(self, attempt: int) -> int:
        """From the third attempt there is room for a fit that hangs to reach its own limit."""
        room = math.ceil(self.time_limit / 60) if attempt >= 3 else 0
        return room + requested_minutes(self.seconds, attempt)

    def memory(self, attempt: int) -> int:
        return self.memory_mb << (attempt - 1)


def requested_minutes(estimated_seconds: float, attempt: int) -> int:
    return (START_UP_MINUTES + math.ceil(RUNTIME_MARGIN * estimated_seconds / 60)) << (attempt - 1)


def _is_unchanged(record: Path, checksum: str, since: float) -> bool:
    """Only a file that has been written or moved since is read."""
    return record.exists() and (record.stat().st_ctime < since or file_checksum(record) == checksum)


class JobRun:
    """A running job's account of its records, which ends as its receipt."""

    def __init__(self, output: Path, last_try: bool = True) -> None:
        self.output, self.computed = output, 0
        self.last_try = last_try  # Snakemake will not start the job again with more memory
        self._records: dict[Path, float | None] = {}
        self.forced_at = forced_since(output)

    def reusable(self, path: Path | None) -> Path | None:
        """A forced job computes every record again. A retry keeps those that it has replaced."""
        return None if path and self.forced_at and path.stat().st_mtime < self.forced_at else path

    def note(self, path: Path, timed_out_at: float | None = None) -> None:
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
    """It lies beside a job's output from when the user forces the job until the job ends."""
    return output.with_suffix(".forced")


def forced_since(output: Path) -> float:
    """Records older than this are to be made again. It is 0 unless the job is forced."""
    marker = forced_marker(output)
    return marker.stat().st_mtime if marker.exists() else 0


def job_arguments(description: str | None, spec: type[Stored]) -> tuple[Stored, JobRun, float]:
    """The command line of every training script: the job, its receipt and its time limit."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--job", type=spec.model_validate_json, required=True)
    parser.add_argument("--receipt", type=Path, required=True)
    parser.add_argument("--time-limit", type=float, default=0, help="seconds a replicate")
    parser.add_argument("--retries-left", type=int, default=0)
    args = parser.parse_args()
    return args.job, JobRun(args.receipt, last_try=not args.retries_left), args.time_limit
