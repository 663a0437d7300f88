"""What a training job is, and how its receipt is kept true to the records on disk.

Snakemake deletes a failed job's outputs, so records are not outputs. A job's one output is a
receipt, whose name holds a digest of the job: changed work has no receipt, whatever became of
Snakemake's own metadata.
"""

import math
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.core.records import read_record, timed_out_below
from tuneworth.core.seeds import canonical, digest

START_UP_MINUTES = 10
# Estimates are rough, and a job killed for time loses its replicate.
RUNTIME_MARGIN = 3


@dataclass(frozen=True, eq=False)
class Job:
    rule: str
    label: str  # slugs joined by slashes, for the receipt's path and for people
    spec: dict[str, Any]  # all that the script is told
    dataset: str
    records: tuple[Path, ...]  # the files or folders that it leaves, and that forcing it discards
    seconds: float  # estimated
    memory_mb: int  # estimated
    after: tuple["Job", ...] = ()
    time_limit: float = 0  # seconds a replicate. Not in `spec`: it decides only what timed out

    @cached_property
    def argument(self) -> str:
        return canonical(self.spec)

    @cached_property
    def key(self) -> str:
        """The value of the `job` wildcard."""
        return f"{self.label}.{digest(self.spec)[:12]}"

    def receipt(self, output_dir: Path) -> Path:
        return receipt_path(output_dir, self.rule, self.key)

    def runtime_minutes(self, attempt: int) -> int:
        """From the third attempt there is room for a fit that hangs to reach its own limit."""
        room = math.ceil(self.time_limit / 60) if attempt >= 3 else 0
        return room + (
            (START_UP_MINUTES + math.ceil(RUNTIME_MARGIN * self.seconds / 60)) << (attempt - 1)
        )

    def memory(self, attempt: int) -> int:
        return self.memory_mb << (attempt - 1)


def receipt_path(output_dir: Path, rule: str, key: str) -> Path:
    return output_dir / "workflow" / rule / f"{key}.json"


def void_broken_receipts(jobs: Iterable[Job], output_dir: Path) -> None:
    """Make a job run again if a record is gone, or if it timed out under a shorter limit."""
    for job in jobs:
        receipt = job.receipt(output_dir)
        if receipt.exists() and not _holds(receipt, job):
            receipt.unlink()


def _holds(receipt: Path, job: Job) -> bool:
    try:
        if timed_out_below(read_record(receipt), job.time_limit):
            return False
    except UserError:
        return False
    return all(path.exists() for path in job.records)


def discard_records(paths: Iterable[Path]) -> None:
    """Before a forced job starts, so that it recomputes and can still resume if interrupted."""
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink(missing_ok=True)
