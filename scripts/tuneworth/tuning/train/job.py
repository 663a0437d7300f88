"""A job of the tuning study: replicates, each run in its own process and stored as it finishes."""

from functools import partial

from tuneworth.data.dataset import load_dataset
from tuneworth.store.isolation import MachineError, run_isolated
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import numbered, read_result
from tuneworth.tuning.jobs import TuningJob
from tuneworth.tuning.plan import Arm
from tuneworth.tuning.records import Replicate


def run_tuning_job(job: TuningJob, run: JobRun, time_limit: float) -> None:
    missing = []
    for replicates in job.work:
        for number in replicates.numbers:
            path = run.reusable(replicates.find(number))
            if path and not (record := read_result(path, Replicate)).timed_out_below(time_limit):
                run.note(path, record.timed_out_at)
            else:
                missing.append((replicates.arm, number))
    if missing:
        _compute(missing, run, time_limit)
    run.finish()


def _compute(missing: list[tuple[Arm, int]], run: JobRun, time_limit: float) -> None:
    """An algorithm that runs out of memory does not hold up the job's others."""
    # Imported late, since after an upgrade most jobs find all their records.
    from tuneworth.tuning.train import arms, loading

    dataset, faults = load_dataset(missing[0][0].data), {}
    for arm, _ in missing:
        loading.load_code(arm)
        arm.require_planned_software()
    for arm, number in missing:
        if (name := arm.settings.algorithm.name) in faults:
            continue
        try:
            work = partial(arms.run_replicate, dataset, arm.settings, number)
            record = run_isolated(work, Replicate, time_limit).but(replicate=number)
        except MachineError as fault:
            faults[name] = f"{name}: {fault}"
            continue
        run.note(arm.write(numbered(number), record), record.timed_out_at)
        run.computed += 1
        print(f"{name}, replicate {number}: {record.status} ({record.seconds:.1f} s)", flush=True)
    if faults:
        raise MachineError("; ".join(faults.values()))
