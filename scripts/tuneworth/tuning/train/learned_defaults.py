"""Learned defaults put to the test: each is really fitted, on the study's own splits."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from tuneworth.core.seeds import digest
from tuneworth.store.files import slug
from tuneworth.store.jobs import JobRun
from tuneworth.store.records import DamagedRecord, numbered, read_record, write_record
from tuneworth.store.workers import run_isolated
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import LearnedDefaults, LearnedDefaultScore
from tuneworth.tuning.train.loading import load_first_search
from tuneworth.tuning.train.replicate import score_configuration


def try_learned_defaults(plan: TuningPlan, learned: LearnedDefaults, run: JobRun) -> None:
    tests = {name: list(_tests_on(plan, name, learned, run)) for name in learned.held_out}
    run.finish(learned.but(tests=tests))


def _tests_on(
    plan: TuningPlan, name: str, learned: LearnedDefaults, run: JobRun
) -> Iterator[LearnedDefaultScore]:
    comparison, limit = plan.comparison(name, learned.algorithm), plan.settings.time_limit
    dataset, settings = load_first_search(comparison, learned.metric)
    params, arm = learned.held_out[name], comparison.arms[-1]
    parent = plan.out / "defaults/records" / slug(learned.algorithm) / slug(name)
    for replicate, (*_, search) in enumerate(plan.find(comparison)):
        # Named by the configuration, and by the fingerprint of the search that it stands in for.
        paths = [
            parent / digest([folder.name, params, learned.metric]) / numbered(replicate)
            for folder in (arm.folder, search.parent if search else arm.folder)
        ]
        stored = run.reusable(next(filter(Path.exists, paths), None))
        test = None
        with suppress(DamagedRecord):
            test = read_record(stored, LearnedDefaultScore) if stored else None
        if test is None or test.timed_out_below(limit):
            work = partial(score_configuration, dataset, settings, params, replicate)
            test = run_isolated(work, LearnedDefaultScore, limit).but(params=params)
            write_record(paths[0], test)
        yield test
