"""This module times a small sample of the study's fits, from which the forecast extrapolates."""

import random
import statistics
import time
from functools import partial

from tuneworth.core.seeds import canonical
from tuneworth.core.status import OK
from tuneworth.core.struct import Params
from tuneworth.core.worker_tasks import run_isolated
from tuneworth.data.dataset import Dataset
from tuneworth.models.settings import Algorithm
from tuneworth.search import Budget, run_search
from tuneworth.search.spaces import Choice, Space, parse_space
from tuneworth.tuning.plan import Arm, TuningPlan
from tuneworth.tuning.records import AlgorithmTiming, FitTiming
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.loading import load_code, load_first_search, subsample_rows
from tuneworth.tuning.train.problem import prepare_problem
from tuneworth.tuning.train.replicate import expected_warnings_hidden, make_engine, reason_to_skip

N_CONFIGURATIONS = 6
# A larger dataset is timed on this many rows, and the time is scaled up in proportion.
MAX_ROWS = 3000
TIME_LIMIT = 300


def time_algorithm(plan: TuningPlan, algorithm: Algorithm) -> AlgorithmTiming:
    """Time the algorithm's fits on a few datasets, and each search method's own overhead."""
    space = parse_space(algorithm.space)
    fits = {}
    for name in plan.sampled_datasets(algorithm.task):
        comparison = plan.comparison(name, algorithm.name)
        work = partial(_time_fits, *load_first_search(comparison), space)
        fits[name] = run_isolated(work, FitTiming, TIME_LIMIT)
    return AlgorithmTiming(
        fits=fits,
        searches={arm.name: _time_search(arm, space) for arm in comparison.arms[1:]},
        params_bytes=len(canonical(_latin_hypercube(space)[0])),
    )


def _time_fits(dataset: Dataset, settings: ReplicateSettings, space: Space) -> FitTiming:
    """Time the default model and a few configurations of the space on one dataset."""
    sample = subsample_rows(dataset, MAX_ROWS)
    metric = settings.metrics[0]
    with expected_warnings_hidden():
        problem = prepare_problem(sample, settings, 0)
        if skipped := reason_to_skip(problem, settings):
            return FitTiming(status=skipped)
        engine = make_engine(problem, settings)
        first_fold = problem.folds[:1]
        # This fit comes first, so that it warms up the library for the others.
        plain = engine.test_with_public_api({}, 0, metric).seconds
        default = engine.evaluate({}, 0, metric, first_fold).seconds
        trial = statistics.fmean(
            engine.evaluate(params, 0, metric, first_fold).seconds
            for params in _latin_hypercube(space)
        )
    row_limit = settings.sample_rows or len(dataset.y)
    scale = min(len(dataset.y), row_limit) / min(len(sample.y), row_limit)
    return FitTiming(status=OK, plain=scale * plain, default=scale * default, trial=scale * trial)


def _latin_hypercube(space: Space) -> list[Params]:
    """Return a few configurations that cover each parameter's range evenly.

    So few random draws could miss the expensive end of a range.
    """
    rng = random.Random(0)
    columns = {}
    for name, dimension in space.items():
        centres = [(cell + 0.5) / N_CONFIGURATIONS for cell in range(N_CONFIGURATIONS)]
        rng.shuffle(centres)
        if isinstance(dimension, Choice):
            columns[name] = [dimension.values[int(centre * dimension.size)] for centre in centres]
        else:
            columns[name] = [dimension.at(centre) for centre in centres]
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _time_search(arm: Arm, space: Space) -> float:
    """Estimate the seconds that a search spends on proposing its trials, without any fits."""
    load_code(arm)  # The imports happen here, so that they are not timed.
    settings = arm.settings
    n_timed = min(settings.trials, 100)
    rng = random.Random(0)
    started = time.process_time()
    run_search(
        arm.name, space, lambda params: rng.random(), Budget(n_timed), 0, settings.search_options
    )
    return (time.process_time() - started) * settings.trials / n_timed
