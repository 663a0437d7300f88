"""A small timed sample of the tuning study's work, for the forecast."""

import random
import statistics
import time
from dataclasses import replace
from functools import partial

from tuneworth.core.isolation import run_isolated
from tuneworth.core.protocol import Settings
from tuneworth.core.records import OK, Record
from tuneworth.core.seeds import canonical
from tuneworth.core.spaces import Choice, Params, Space, parse_space
from tuneworth.data.dataset import Dataset
from tuneworth.search import Budget, load_search, run_search
from tuneworth.tuning.engines import make_engine
from tuneworth.tuning.planned import load_pair
from tuneworth.tuning.problem import prepare_problem
from tuneworth.tuning.replicate import expected_warnings_hidden, reason_to_skip

CONFIGURATIONS = 6
MOST_ROWS = 3000  # a longer dataset is timed on this many, and scaled up in proportion
TIME_LIMIT = 300


def time_algorithm(plan: Record, algorithm: str, datasets: list[str]) -> Record:
    """CPU seconds of one fit on each dataset, and of each search's own bookkeeping."""
    space, trials = (
        parse_space(plan["algorithms"][algorithm]["space"]),
        plan["config"]["tuning"]["trials"],
    )
    fits = {
        name: run_isolated(
            partial(_time_fits, *load_pair(plan, name, algorithm), space), TIME_LIMIT
        )
        for name in datasets
    }
    searches = {
        name: _time_search(name, space, trials) for name in plan["config"]["tuning"]["searches"]
    }
    return {"fits": fits, "searches": searches, "params_bytes": len(canonical(_spread(space)[0]))}


def _time_fits(dataset: Dataset, settings: Settings, space: Space) -> Record:
    sample = _head(dataset)
    with expected_warnings_hidden():
        problem = prepare_problem(sample, settings, 0)
        if reason := reason_to_skip(problem, settings):
            return {"status": reason}
        engine, metric, fold = (
            make_engine(problem, settings),
            settings["metrics"][0],
            problem.folds[:1],
        )
        plain = engine.test_plainly({}, 0, metric).seconds  # first, so that it warms the library up
        default = engine.evaluate({}, 0, metric, fold).seconds
        trials = [engine.evaluate(params, 0, metric, fold).seconds for params in _spread(space)]
    scale = len(dataset.y) / len(sample.y)
    times = {"plain": plain, "default": default, "trial": statistics.fmean(trials)}
    return {"status": OK} | {name: scale * seconds for name, seconds in times.items()}


def _head(dataset: Dataset) -> Dataset:
    if len(dataset.y) <= MOST_ROWS:
        return dataset
    rows = random.Random(0).sample(range(len(dataset.y)), MOST_ROWS)
    return replace(dataset, X=dataset.X[rows], y=dataset.y[rows], groups=None, stratify=False)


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


def _time_search(name: str, space: Space, trials: int) -> float:
    load_search(name)  # so that its import is not timed
    rng, timed, started = random.Random(0), min(trials, 100), time.process_time()
    run_search(name, space, lambda params: rng.random(), Budget(timed), seed=0)
    return float((time.process_time() - started) * trials / timed)
