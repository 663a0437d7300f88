"""The tuning study's jobs: a costly series is split among several, and cheap ones share one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tuneworth.core.records import result_path
from tuneworth.core.seeds import canonical
from tuneworth.plan import costs
from tuneworth.plan.jobs import Job
from tuneworth.plan.tuning import Series

# A job takes two seconds to start. Up to this length, sharing one gains more than it serialises.
SHARED_JOB_SECONDS = 60


@dataclass(frozen=True)
class Block:
    """Some replicates of one series."""

    series: Series
    replicates: range

    @property
    def seconds(self) -> float:
        return len(self.replicates) * self.series.replicate_seconds

    @property
    def spec(self) -> dict[str, Any]:
        return self.series.work | {
            "folder": str(self.series.folder),
            "location": self.series.location,
            "replicates": list(self.replicates),
        }


Batch = list[Block]  # the work of one job


def plan_batches(every_series: list[Series]) -> list[Batch]:
    """Series share a job only if they share the dataset, the arm and all that they import."""
    batches: list[Batch] = []
    filling: dict[tuple[str, str, str], Batch] = {}
    for series in every_series:
        blocks = list(_split(series))
        if len(blocks) > 1 or blocks[0].seconds > _room(series):
            batches += [[block] for block in blocks]
            continue
        kind = series.dataset.name, series.arm, canonical(series.work["software"])
        if kind not in filling or _seconds(filling[kind] + blocks) > _room(series):
            filling[kind] = []
            batches.append(filling[kind])
        filling[kind] += blocks
    return batches


def job_shares(batches: list[Batch]) -> dict[Series, float]:
    """How many jobs each series accounts for: a fraction, if it shares one."""
    shares: dict[Series, float] = {}
    for batch in batches:
        for block in batch:
            shares[block.series] = shares.get(block.series, 0) + 1 / len(batch)
    return shares


def make_job(batch: Batch) -> Job:
    first, replicates = batch[0].series, batch[0].replicates
    dataset, tuning = first.dataset, first.config["tuning"]
    others = f"+{len(batch) - 1}" if len(batch) > 1 else ""
    return Job(
        rule=first.rule,
        label=f"{first.label}/{replicates[0]}-{replicates[-1]}{others}",
        spec={"data": str(dataset.folder), "blocks": [block.spec for block in batch]},
        dataset=dataset.name,
        records=tuple(
            result_path(block.series.folder, replicate)
            for block in batch
            for replicate in block.replicates
        ),
        seconds=_seconds(batch),
        memory_mb=max(costs.memory_mb(block.series.algorithm, dataset, tuning) for block in batch),
        time_limit=tuning["time_limit"],
    )


def _split(series: Series) -> Iterator[Block]:
    tuning = series.config["tuning"]
    size, total = tuning["replicates_per_job"], tuning["replicates"]
    if size == "auto":
        size = max(1, int(60 * series.config["job_minutes"] / series.replicate_seconds))
    for first in range(0, total, size):
        yield Block(series, range(first, min(first + size, total)))


def _room(series: Series) -> float:
    if series.config["tuning"]["replicates_per_job"] != "auto":
        return 0
    return float(min(SHARED_JOB_SECONDS, 60 * series.config["job_minutes"]))


def _seconds(batch: Batch) -> float:
    return sum(block.seconds for block in batch)
