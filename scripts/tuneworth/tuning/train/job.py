"""A job of the tuning study: replicates, each run in its own process and stored as it finishes."""

from collections.abc import Callable
from functools import partial

from tuneworth.core.start_up import extras_hidden
from tuneworth.data.dataset import load_dataset
from tuneworth.store.isolation import OUT_OF_MEMORY, MachineError, OutOfMemory
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import numbered, read_if_whole
from tuneworth.store.workers import run_isolated
from tuneworth.tuning.jobs import TuningJob
from tuneworth.tuning.plan import Arm
from tuneworth.tuning.records import Replicate


def run_tuning_job(job: TuningJob, run: JobRun, time_limit: float) -> None:
    missing = []
    for replicates in job.work:
        for number in replicates.numbers:
            path = run.reusable(replicates.find(number))
            record = read_if_whole(path, Replicate)
            if path and record and not record.timed_out_below(time_limit):
                run.note(path, record.timed_out_at)
            else:
                missing.append((replicates.arm, number))
    if missing:
        _compute(missing, run, time_limit)
    run.finish()


def _compute(missing: list[tuple[Arm, int]], run: JobRun, time_limit: float) -> None:
    """An algorithm that runs out of memory does not hold up the job's others."""
    # Imported late, since after an upgrade most jobs find all their records.
    with extras_hidden():
        from tuneworth.tuning.train import loading
        from tuneworth.tuning.train.replicate import run_replicate

    dataset, faults = load_dataset(missing[0][0].data), {}
    for arm, _ in missing:
        loading.load_code(arm)
        arm.require_planned_software()
    for arm, number in missing:
        if (name := arm.settings.algorithm.name) in faults:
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
        raise MachineError(f"{'; '.join(faults.values())}. Run again once that is mended.")


def _run_within_memory(
    work: Callable[..., Replicate], last_try: bool, time_limit: float
) -> Replicate:
    """When no retry will bring more memory, what runs out of it is recorded as failed."""
    for isolate_fits in (False, True):
        try:
            return run_isolated(partial(work, isolate_fits=isolate_fits), Replicate, time_limit)
        except OutOfMemory:
            if not last_try:
                raise
    return Replicate(status=OUT_OF_MEMORY, seconds=0)
