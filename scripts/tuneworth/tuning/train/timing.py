"""A small timed sample of the tuning study's work, for the forecast."""

import random
import statistics
import time
from functools import partial

from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Dataset
from tuneworth.models.settings import Algorithm
from tuneworth.search import Budget, run_search
from tuneworth.search.spaces import Choice, Space, parse_space
from tuneworth.store.workers import run_isolated
from tuneworth.tuning.plan import Arm, TuningPlan
from tuneworth.tuning.records import AlgorithmTiming, FitTiming
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.loading import load_code, load_first_search, subsample_rows
from tuneworth.tuning.train.problem import prepare_problem
from tuneworth.tuning.train.replicate import expected_warnings_hidden, make_engine, reason_to_skip

CONFIGURATIONS = 6
MOST_ROWS = 3000  # a longer dataset is timed on this many, and scaled up in proportion
TIME_LIMIT = 300


def time_algorithm(plan: TuningPlan, algorithm: Algorithm) -> AlgorithmTiming:
    space, fits = parse_space(algorithm.space), {}
    for name in plan.sampled_datasets(algorithm.task):
        comparison = plan.comparison(name, algorithm.name)
        work = partial(_time_fits, *load_first_search(comparison), space)
        fits[name] = run_isolated(work, FitTiming, TIME_LIMIT)
    return AlgorithmTiming(
        fits=fits,
        searches={arm.name: _time_search(arm, space) for arm in comparison.arms[1:]},
        params_bytes=len(canonical(_spread(space)[0])),
    )


def _time_fits(dataset: Dataset, settings: ReplicateSettings, space: Space) -> FitTiming:
    sample, metric = subsample_rows(dataset, MOST_ROWS), settings.metrics[0]
    with expected_warnings_hidden():
        problem = prepare_problem(sample, settings, 0)
        if skipped := reason_to_skip(problem, settings):
            return FitTiming(status=skipped)
        engine, fold = make_engine(problem, settings), problem.folds[:1]
        plain = engine.test_plainly({}, 0, metric).seconds  # first, so that it warms the library up
        default = engine.evaluate({}, 0, metric, fold).seconds
        trials = [engine.evaluate(params, 0, metric, fold).seconds for params in _spread(space)]
    most = settings.sample_rows or len(dataset.y)
    scale, trial = min(len(dataset.y), most) / min(len(sample.y), most), statistics.fmean(trials)
    return FitTiming(status=OK, plain=scale * plain, default=scale * default, trial=scale * trial)


def _spread(space: Space) -> list[Params]:
    """A Latin hypercube: a few random draws of a log range would miss its costly end."""
    rng, columns = random.Random(0), {}
    for name, dimension in space.items():
        centres = [(cell + 0.5) / CONFIGURATIONS for cell in range(CONFIGURATIONS)]
        rng.shuffle(centres)
        if isinstance(dimension, Choice):
            columns[name] = [dimension.values[int(centre * dimension.size)] for centre in centres]
        else:
            columns[name] = [dimension.at(centre) for centre in centres]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _time_search(arm: Arm, space: Space) -> float:
    load_code(arm)  # so that imports are not timed
    trials, options = arm.settings.trials, arm.settings.search_options
    rng, timed, started = random.Random(0), min(trials, 100), time.process_time()
    run_search(arm.name, space, lambda params: rng.random(), Budget(timed), 0, options)
    return (time.process_time() - started) * trials / timed
