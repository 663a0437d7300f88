"""This module runs one Snakemake job of the tuning study.

Each of the job's replicates runs in its own process, and is stored as soon as it finishes.
"""

from collections.abc import Callable
from functools import partial

from tuneworth.core.isolation import OUT_OF_MEMORY, MachineError, OutOfMemory
from tuneworth.core.start_up import extras_hidden
from tuneworth.core.worker_tasks import run_isolated
from tuneworth.sources.arrays import load_dataset
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import numbered, read_if_whole
from tuneworth.tuning.jobs import TuningJob
from tuneworth.tuning.plan import Arm
from tuneworth.tuning.records import Replicate


def run_tuning_job(job: TuningJob, run: JobRun, time_limit: float) -> None:
    """Compute the job's replicates that have no reusable record, and mark the job as finished.

    A record that timed out is computed again if the time limit has been raised since.
    """
    missing = []
    for chunk in job.work:
        for number in chunk.numbers:
            path = run.reusable(chunk.find(number))
            record = read_if_whole(path, Replicate)
            if path and record and not record.timed_out_below(time_limit):
                run.note(path, record.timed_out_at)
            else:
                missing.append((chunk.arm, number))
    if missing:
        _compute(missing, run, time_limit)
    run.finish()


def _compute(missing: list[tuple[Arm, int]], run: JobRun, time_limit: float) -> None:
    """Compute and store the given replicates.

    If a replicate fails because of the machine, for example for lack of memory, the rest of that
    algorithm's replicates are skipped. The other algorithms still run, and a MachineError is raised
    at the end.
    """
    # These slow imports are delayed, because after an upgrade most jobs find all their records.
    with extras_hidden():
        from tuneworth.tuning.train import loading
        from tuneworth.tuning.train.replicate import run_replicate

    first_arm, _ = missing[0]
    dataset = load_dataset(first_arm.data)
    faults = {}
    for arm, _ in missing:
        loading.load_code(arm)
        arm.require_planned_software()
    for arm, number in missing:
        name = arm.settings.algorithm.name
        if name in faults:
            continue
        try:
            work = partial(run_replicate, dataset, arm.settings, number)
            record = _run_within_memory(work, run.last_try, time_limit).but(replicate=number)
        except MachineError as fault:
            faults[name] = f"{name}: {fault}"
            continue
        run.note(arm.write(numbered(number), record), record.timed_out_at)
        run.computed += 1
        print(f"{name}, replicate {number}: {record.status} ({record.seconds:.1f} s)", flush=True)
    if faults:
        raise MachineError(f"{'; '.join(faults.values())}. Run again once that is fixed.")


def _run_within_memory(
    work: Callable[..., Replicate], last_try: bool, time_limit: float
) -> Replicate:
    """Run a replicate in its own process, and handle its running out of memory.

    The error is raised if Snakemake will retry the job with more memory. On the last try, the
    replicate is repeated with each trial in its own process, so that only the trials that are too
    large fail. If memory still runs out, the whole replicate is recorded as failed.
    """
    for isolate_fits in (False, True):
        try:
            return run_isolated(partial(work, isolate_fits=isolate_fits), Replicate, time_limit)
        except OutOfMemory:
            if not last_try:
                raise
    return Replicate(status=OUT_OF_MEMORY, seconds=0)
