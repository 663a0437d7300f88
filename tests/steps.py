"""A tuning study's steps in this process, which has the libraries loaded already.

Each job of the workflow spends two seconds on imports. So a test takes here the steps that only
lead to its starting point. They write what the jobs would, and Snakemake goes on from there.
"""

import contextlib
import sys

from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.checks import check_datasets
from tuneworth.sources.preparation import prepare
from tuneworth.sources.summaries import checked_path
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import write_record
from tuneworth.tuning.analysis.gather import gather_tuning
from tuneworth.tuning.train.algorithm_checks import check_algorithms
from tuneworth.tuning.train.job import run_tuning_job


@contextlib.contextmanager
def plan_of(study, **overrides):
    """Within the study's folder. Its own modules are read afresh, and forgotten afterwards."""
    study.save()
    paths = list(sys.path)
    _forget_own_code(study)
    try:
        with contextlib.chdir(study.folder):
            yield make_plan(overrides)
    finally:
        sys.path[:] = paths
        _forget_own_code(study)


def _forget_own_code(study):
    for file in study.folder.glob("*.py"):
        sys.modules.pop(file.stem, None)


def until_training(study):
    """Save the plan, prepare the datasets, and check them and the algorithms."""
    with plan_of(study) as plan:
        plan.save(plan.out / "config.yaml")
        for planned in plan.datasets.values():
            if not planned.folder.exists():
                dataset, notes = prepare(planned)
                save_dataset(dataset, planned.folder, notes)
        for part in plan.studies:
            summaries = [planned.folder / "summary.json" for planned in part.datasets.values()]
            checked = check_datasets(summaries, part.split_needs())
            write_record(checked_path(plan.out, part.key), checked)
        write_record(checked_path(plan.out), check_algorithms(plan.tuning))
    return study


def until_gathered(study):
    """Go on to replicates.csv, through the jobs that lack a valid receipt."""
    with plan_of(until_training(study)) as plan:
        for job in plan.jobs("evaluate_defaults", "tune"):
            if not (receipt := job.receipt(plan.out)).exists():
                run_tuning_job(job.spec, JobRun(receipt), job.time_limit)
        gather_tuning(plan.tuning)
    return study
