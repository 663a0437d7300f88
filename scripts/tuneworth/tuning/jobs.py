"""This module groups the tuning study's replicates into Snakemake jobs.

Expensive work is split over several jobs, and cheap work shares one.
"""

from functools import cached_property
from pathlib import Path

from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Struct
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.store.jobs import Job
from tuneworth.store.records import numbered
from tuneworth.tuning import costs
from tuneworth.tuning.plan import Arm, TuningComparison, TuningPlan

# A job takes two seconds to start. For jobs up to this length, saving that time is worth more than
# running their work in parallel.
SHARED_JOB_SECONDS = 60
# With this many datasets there are enough jobs for any number of cores, and every further job only
# slows Snakemake down.
MANY_DATASETS = 100
# A job's work is passed on its command line, and Linux refuses a command of 128 kB or more.
_MAX_ARGUMENT_LENGTH = 100_000


class ReplicateChunk(Struct):
    """A ReplicateChunk lists replicates of one algorithm, dataset and search for a job to run."""

    arm: Arm
    numbers: list[int]
    # This is set only with `keep_outdated`. Whether an outdated record can be reused then depends
    # on the records that it is compared with.
    comparison: TuningComparison | None = None

    @cached_property
    def size(self) -> int:
        """The chunk takes up this many characters of the job's command line."""
        return len(canonical(self.as_json()))

    def find(self, number: int) -> Path | None:
        """Return the path of the replicate's reusable record, or None if there is none."""
        if self.comparison is None:
            return self.arm.find(numbered(number))
        position = [arm.name for arm in self.comparison.arms].index(self.arm.name)
        return self.comparison.find(number)[position]


class TuningJob(Struct):
    """A TuningJob lists the replicates that one job runs, which all use the same dataset."""

    work: list[ReplicateChunk]


def tuning_jobs(plan: TuningPlan) -> list[Job]:
    return [_make_job(plan, batch) for batch in batch_replicates(plan)]


def batch_replicates(plan: TuningPlan) -> list[list[ReplicateChunk]]:
    """Return the chunks of replicates that each job runs.

    Chunks share a job only if they have the same dataset, search, libraries and custom code.
    """
    max_seconds = _shared_job_seconds(plan)
    batches: list[list[ReplicateChunk]] = []
    open_batches: dict[str, list[ReplicateChunk]] = {}
    for comparison in filter(plan.to_train, plan.comparisons):
        for arm in comparison.arms:
            chunks = _split_into_chunks(plan, arm, comparison)
            if len(chunks) > 1 or _batch_seconds(plan, chunks) > max_seconds:
                batches += [[chunk] for chunk in chunks]
                continue
            software = arm.software
            key = canonical([comparison.dataset, arm.name, software.libraries, software.estimator])
            batch = open_batches.get(key)
            if batch is None or not _fits_in_one_job(plan, batch + chunks, max_seconds):
                batch = []
                open_batches[key] = batch
                batches.append(batch)
            batch.extend(chunks)
    return batches


def _fits_in_one_job(plan: TuningPlan, batch: list[ReplicateChunk], seconds: float) -> bool:
    size = sum(chunk.size for chunk in batch)
    return size <= _MAX_ARGUMENT_LENGTH and _batch_seconds(plan, batch) <= seconds


def _shared_job_seconds(plan: TuningPlan) -> float:
    """Return the longest estimated time of a job that several algorithms share.

    The limit does not depend on the total amount of work. If it did, adding an algorithm would
    regroup all the jobs.
    """
    if plan.settings.replicates_per_job != "auto":
        return 0
    job_seconds = 60 * plan.shared.job_minutes
    return (
        job_seconds if len(plan.datasets) >= MANY_DATASETS else min(SHARED_JOB_SECONDS, job_seconds)
    )


def _make_job(plan: TuningPlan, batch: list[ReplicateChunk]) -> Job:
    """Return the job that runs a batch, with its rule, its label and the resources it needs."""
    arm = batch[0].arm
    numbers = batch[0].numbers
    dataset = plan.datasets[arm.settings.dataset.name]
    algorithms = [plan.algorithms[chunk.arm.settings.algorithm.name] for chunk in batch]
    is_tuned = arm.name != DEFAULT_ARM
    suffix = f"+{len(batch) - 1}" if len(batch) > 1 else ""
    return Job(
        rule="tune" if is_tuned else "evaluate_defaults",
        label=f"{'/'.join(arm.folder.parts[-4:-1])}/{numbers[0]}-{numbers[-1]}{suffix}",
        spec=TuningJob(work=batch),
        dataset=dataset.name,
        seconds=_batch_seconds(plan, batch),
        memory_mb=max(
            costs.memory_mb(algorithm, dataset, is_tuned, plan.settings) for algorithm in algorithms
        ),
        time_limit=plan.settings.time_limit,
        counting_records=lambda: [
            chunk.find(number) for chunk in batch if chunk.comparison for number in chunk.numbers
        ],
    )


def _split_into_chunks(
    plan: TuningPlan, arm: Arm, comparison: TuningComparison
) -> list[ReplicateChunk]:
    """Split the replicates that need training into chunks that each fit into one job."""
    numbers = plan.to_train(comparison)
    size = plan.settings.replicates_per_job
    if size == "auto":
        size = max(1, int(60 * plan.shared.job_minutes / _replicate_seconds(plan, arm)))
    shared_comparison = comparison if arm.keep_outdated else None
    return [
        ReplicateChunk(arm=arm, numbers=numbers[start : start + size], comparison=shared_comparison)
        for start in range(0, len(numbers), size)
    ]


def _batch_seconds(plan: TuningPlan, batch: list[ReplicateChunk]) -> float:
    return sum(len(chunk.numbers) * _replicate_seconds(plan, chunk.arm) for chunk in batch)


def _replicate_seconds(plan: TuningPlan, arm: Arm) -> float:
    algorithm = plan.algorithms[arm.settings.algorithm.name]
    dataset = plan.datasets[arm.settings.dataset.name]
    return costs.replicate_seconds(algorithm, dataset, arm.name != DEFAULT_ARM, plan.settings)
