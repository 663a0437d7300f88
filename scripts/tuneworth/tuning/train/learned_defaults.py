"""This module tests learned defaults by fitting them on the study's own train-test splits."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from tuneworth.core.seeds import digest
from tuneworth.core.worker_tasks import run_isolated
from tuneworth.store.files import slug
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import DamagedRecord, numbered, read_record, write_record
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import LearnedDefaults, LearnedDefaultScore
from tuneworth.tuning.train.loading import load_first_search
from tuneworth.tuning.train.replicate import score_configuration


def try_learned_defaults(plan: TuningPlan, learned: LearnedDefaults, run: JobRun) -> None:
    """Score each dataset's held-out default on all its replicates, and store the scores."""
    tests = {name: list(_scores_on_dataset(plan, name, learned, run)) for name in learned.held_out}
    run.finish(learned.but(tests=tests))


def _scores_on_dataset(
    plan: TuningPlan, dataset_name: str, learned: LearnedDefaults, run: JobRun
) -> Iterator[LearnedDefaultScore]:
    """Yield the held-out default's test score on each replicate, reusing stored scores."""
    comparison = plan.comparison(dataset_name, learned.algorithm)
    time_limit = plan.settings.time_limit
    dataset, settings = load_first_search(comparison, learned.metric)
    params = learned.held_out[dataset_name]
    planned_folder = comparison.arms[-1].folder
    parent = plan.out / "defaults/records" / slug(learned.algorithm) / slug(dataset_name)
    for replicate, record_paths in enumerate(plan.find(comparison)):
        # A score is stored under a digest of the configuration and of the last search's
        # fingerprint. If that search's record is kept from an earlier version, so is the score.
        search_record = record_paths[-1]
        recorded_folder = search_record.parent if search_record else planned_folder
        paths = [
            parent / digest([folder.name, params, learned.metric]) / numbered(replicate)
            for folder in (planned_folder, recorded_folder)
        ]
        stored = run.reusable(next(filter(Path.exists, paths), None))
        result = None
        with suppress(DamagedRecord):
            result = read_record(stored, LearnedDefaultScore) if stored else None
        if result is None or result.timed_out_below(time_limit):
            work = partial(score_configuration, dataset, settings, params, replicate)
            result = run_isolated(work, LearnedDefaultScore, time_limit).but(params=params)
            write_record(paths[0], result)
        yield result
