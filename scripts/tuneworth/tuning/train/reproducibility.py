"""This module checks before training that a user's estimator gives reproducible predictions."""

import random
from contextlib import suppress
from functools import partial

import numpy as np

from tuneworth.core.isolation import MachineError, is_machine_fault
from tuneworth.core.struct import Params
from tuneworth.core.worker_tasks import in_own_process
from tuneworth.data.dataset import Array, Dataset
from tuneworth.models.estimators import NoSuchOutput
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import parse_space, sample
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.loading import load_first_search, subsample_rows
from tuneworth.tuning.train.problem import prepare_problem
from tuneworth.tuning.train.reference import ReferenceTuningEngine
from tuneworth.tuning.train.replicate import expected_warnings_hidden

# Threads may add numbers up in another order, which changes the last digits of a prediction.
_TOLERANCE = 1e-5
_SAMPLED_CONFIGURATIONS = 2


def reproducibility_warnings(
    plan: TuningPlan, algorithm: Algorithm, max_rows: int, time_limit: float
) -> list[str]:
    """Return a warning if two fits with the same parameters and seed predict differently.

    A fit that fails or takes too long gives no warning, since the study records such failures.
    """
    for name in plan.sampled_datasets(algorithm.task)[:1]:
        dataset, settings = load_first_search(plan.comparison(name, algorithm.name))
        check = partial(_is_reproducible, subsample_rows(dataset, max_rows), settings)
        with suppress(MachineError):
            if in_own_process(check, time_limit) is False:
                return [
                    f"Warning: {algorithm.name} is not reproducible. Two fits with the same "
                    f"parameters and seed gave different predictions on {name}, so another run "
                    "will give other scores. Give the class a `random_state` parameter, and seed "
                    "each of its random generators with it."
                ]
    return []


def _is_reproducible(dataset: Dataset, settings: ReplicateSettings) -> bool:
    """Fit the default and a few sampled configurations twice, as only some may be random."""
    space, rng = parse_space(settings.algorithm.space), random.Random(0)
    configurations = [{}, *(sample(space, rng) for _ in range(_SAMPLED_CONFIGURATIONS))]
    with expected_warnings_hidden():
        engine = ReferenceTuningEngine(prepare_problem(dataset, settings, 0), settings.algorithm)
        return not any(_two_fits_differ(engine, params) for params in configurations)


def _two_fits_differ(engine: ReferenceTuningEngine, params: Params) -> bool:
    try:
        first, second = _fit_and_predict(engine, params), _fit_and_predict(engine, params)
    except Exception as error:
        if is_machine_fault(error):
            raise
        return False
    tolerance = _TOLERANCE * np.nanstd(first)
    return not np.allclose(first, second, rtol=_TOLERANCE, atol=tolerance, equal_nan=True)


def _fit_and_predict(engine: ReferenceTuningEngine, params: Params) -> Array:
    """Return a new model's scores for one validation fold, or its predictions if it has none."""
    predict = engine.plain_fit(params, 0)(engine.problem.folds[0])
    if engine.problem.classes:
        with suppress(NoSuchOutput):
            return predict("scores")
    return predict("labels")
