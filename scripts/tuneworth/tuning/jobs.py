"""The tuning study's jobs: a costly arm is split among several, and cheap ones share one."""

from functools import cached_property
from pathlib import Path

from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Struct
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.store.jobs import Job
from tuneworth.store.records import numbered
from tuneworth.tuning import costs
from tuneworth.tuning.plan import Arm, TuningComparison, TuningPlan

# A job takes two seconds to start. Up to this length, sharing one gains more than it serialises.
SHARED_JOB_SECONDS = 60
# From here on there are jobs enough for any number of cores, and each costs Snakemake time.
MANY_DATASETS = 100
_LONGEST_ARGUMENT = 100_000  # characters. Linux refuses a shell command of 128 kB


class ReplicateChunk(Struct):
    """Some replicates of one arm."""

    arm: Arm
    numbers: list[int]
    comparison: TuningComparison | None = None  # with `keep_outdated`, the other arms have a say

    @cached_property
    def size(self) -> int:
        """On the job's command line."""
        return len(canonical(self.as_json()))

    def find(self, number: int) -> Path | None:
        if self.comparison is None:
            return self.arm.find(numbered(number))
        position = [arm.name for arm in self.comparison.arms].index(self.arm.name)
        return self.comparison.find(number)[position]


class TuningJob(Struct):
    work: list[ReplicateChunk]  # all on one dataset


def tuning_jobs(plan: TuningPlan) -> list[Job]:
    return [_job(plan, batch) for batch in batch_replicates(plan)]


def batch_replicates(plan: TuningPlan) -> list[list[ReplicateChunk]]:
    """Each job's work. Arms share a job only if they share the dataset, name and libraries."""
    room = _seconds_to_share(plan)
    planned: list[list[ReplicateChunk]] = []
    filling: dict[str, list[ReplicateChunk]] = {}
    for comparison in filter(plan.to_train, plan.comparisons):
        for arm in comparison.arms:
            pieces = _split(plan, arm, comparison)
            if len(pieces) > 1 or _seconds(plan, pieces) > room:
                planned += [[piece] for piece in pieces]
                continue
            software = arm.software
            kind = canonical([comparison.dataset, arm.name, software.libraries, software.estimator])
            if kind not in filling or not _fits(plan, filling[kind] + pieces, room):
                filling[kind] = []
                planned.append(filling[kind])
            filling[kind] += pieces
    return planned


def _fits(plan: TuningPlan, batch: list[ReplicateChunk], seconds: float) -> bool:
    size = sum(piece.size for piece in batch)
    return size <= _LONGEST_ARGUMENT and _seconds(plan, batch) <= seconds


def _seconds_to_share(plan: TuningPlan) -> float:
    """Not by the total of the work, or each added algorithm would regroup all the jobs."""
    if plan.settings.replicates_per_job != "auto":
        return 0
    full = 60 * plan.shared.job_minutes
    return full if len(plan.datasets) >= MANY_DATASETS else min(SHARED_JOB_SECONDS, full)


def _job(plan: TuningPlan, batch: list[ReplicateChunk]) -> Job:
    arm, numbers = batch[0].arm, batch[0].numbers
    dataset = plan.datasets[arm.settings.dataset.name]
    algorithms = [plan.algorithms[piece.arm.settings.algorithm.name] for piece in batch]
    is_tuned = arm.name != DEFAULT_ARM
    others = f"+{len(batch) - 1}" if len(batch) > 1 else ""
    return Job(
        rule="tune" if is_tuned else "evaluate_defaults",
        label=f"{'/'.join(arm.folder.parts[-4:-1])}/{numbers[0]}-{numbers[-1]}{others}",
        spec=TuningJob(work=batch),
        dataset=dataset.name,
        seconds=_seconds(plan, batch),
        memory_mb=max(costs.memory_mb(one, dataset, is_tuned, plan.settings) for one in algorithms),
        time_limit=plan.settings.time_limit,
        counting_records=lambda: [
            one.find(n) for one in batch if one.comparison for n in one.numbers
        ],
    )


def _split(plan: TuningPlan, arm: Arm, comparison: TuningComparison) -> list[ReplicateChunk]:
    size, numbers = plan.settings.replicates_per_job, plan.to_train(comparison)
    if size == "auto":
        size = max(1, int(60 * plan.shared.job_minutes / _replicate_seconds(plan, arm)))
    others = comparison if arm.keep_outdated else None
    return [
        ReplicateChunk(arm=arm, numbers=numbers[first : first + size], comparison=others)
        for first in range(0, len(numbers), size)
    ]


def _seconds(plan: TuningPlan, batch: list[ReplicateChunk]) -> float:
    return sum(len(piece.numbers) * _replicate_seconds(plan, piece.arm) for piece in batch)


def _replicate_seconds(plan: TuningPlan, arm: Arm) -> float:
    algorithm = plan.algorithms[arm.settings.algorithm.name]
    dataset = plan.datasets[arm.settings.dataset.name]
    return costs.arm_seconds(algorithm, dataset, arm.name != DEFAULT_ARM, plan.settings)
