"""This module checks the algorithms and search methods before the study starts training.

An algorithm that the user declared is also fitted a few times, to see whether it can be fitted at
all, and whether each parameter of its space changes its predictions. Those fits use only training
rows, and play no part in any result.
"""

import json
import random
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from tuneworth.core.errors import UserError
from tuneworth.core.isolation import MachineError
from tuneworth.core.seeds import canonical
from tuneworth.core.status import Status, StatusKind
from tuneworth.core.struct import Params
from tuneworth.core.worker_tasks import in_own_process
from tuneworth.data.dataset import Dataset
from tuneworth.models.checks import check_algorithm, extremes, library_defaults
from tuneworth.models.estimators import NoSuchOutput
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import Dimension, Space, parse_space, sample
from tuneworth.store.files import slug
from tuneworth.store.records import CheckResult, write_record
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import AlgorithmFacts
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.loading import load_first_search, load_search_code, subsample_rows
from tuneworth.tuning.train.problem import TuningProblem, prepare_problem
from tuneworth.tuning.train.reference import ReferenceTuningEngine
from tuneworth.tuning.train.replicate import expected_warnings_hidden, reason_to_skip
from tuneworth.tuning.train.reproducibility import reproducibility_warnings

# A check first uses a sample of at most this many rows.
SAMPLE_ROWS = 1000
MAX_SECONDS = 60  # A check that takes longer than this is abandoned, and the study goes ahead.
_MAX_FAILED_FITS = 30  # No more random configurations are tried once this many have failed.
_N_BASE_CONFIGURATIONS = 3  # Each parameter is varied in this many random configurations.


def check_algorithms(plan: TuningPlan) -> CheckResult:
    """Check every algorithm and search, store what was found, and return the warnings."""
    for arm in plan.comparisons[0].arms[1:]:
        load_search_code(arm)
    notes = []
    for name, algorithm in plan.algorithms.items():
        check_algorithm(algorithm)
        inert = _try_algorithm(plan, algorithm) if plan.is_user_defined(name) else {}
        facts = AlgorithmFacts(defaults=library_defaults(algorithm), inert=inert)
        write_record(plan.out / f"tuning/algorithms/{slug(name)}.json", facts)
        notes += [f"Warning: {name}'s {parameter} {reason}" for parameter, reason in inert.items()]
        if plan.is_user_defined(name):
            notes += reproducibility_warnings(plan, algorithm, SAMPLE_ROWS, _time_limit(plan))
    return CheckResult(notes=notes)


def _time_limit(plan: TuningPlan) -> float:
    return min(MAX_SECONDS, plan.settings.time_limit)


def _try_algorithm(plan: TuningPlan, algorithm: Algorithm) -> dict[str, str]:
    """Fit the algorithm, and return a warning for each parameter that has no effect.

    A UserError is raised only if the fits fail on every sampled dataset, both on a sample of its
    rows and on all of them.
    """
    limit = _time_limit(plan)
    failure = None
    for name in plan.sampled_datasets(algorithm.task):
        dataset, settings = load_first_search(plan.comparison(name, algorithm.name))
        for n_rows in sorted({min(SAMPLE_ROWS, len(dataset.y)), len(dataset.y)}):
            try:
                result = in_own_process(
                    partial(_inert_parameters, subsample_rows(dataset, n_rows), settings), limit
                )
            except MachineError:
                return {}
            if not isinstance(result, Status):
                return result
            if (
                result.kind != StatusKind.ERROR
            ):  # A timeout or a crash is left for the study to record.
                return {}
            failure = f"on {name}: {result.cause}"
    raise UserError(
        f"algorithms.{algorithm.name} can never be fitted with these settings. It failed {failure}"
    )


def _inert_parameters(dataset: Dataset, settings: ReplicateSettings) -> dict[str, str]:
    """Return a warning for each parameter whose extreme values change no prediction."""
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, 0)
        if reason_to_skip(problem, settings):
            return {}
        space = parse_space(settings.algorithm.space)
        predict = _cached_predictions(problem, settings)
        predict("{}")  # This raises an error if the default model cannot be fitted.
        bases = _working_configurations(predict, space)
        rows = len(problem.folds[0].y)
        return {
            name: f"changed no prediction when fitted to {rows:,} rows of {settings.dataset.name}."
            " Tuning it may gain nothing: check that the estimator uses it with these settings."
            for name, dimension in space.items()
            if dimension.size > 1
            and not any(_changes_predictions(predict, base, name, dimension) for base in bases)
        }


def _cached_predictions(
    problem: TuningProblem, settings: ReplicateSettings
) -> Callable[[str], bytes]:
    """Return a function from a configuration's JSON to its model's predictions, as bytes.

    The predictions are for the first validation fold, and include a classifier's scores if it has
    any.
    """
    engine = ReferenceTuningEngine(problem, settings.algorithm)

    @cache
    def predict(params: str) -> bytes:
        output = engine.plain_fit(json.loads(params), 0)(problem.folds[0])
        with suppress(NoSuchOutput):
            if problem.classes:
                return output("labels").tobytes() + output("scores").tobytes()
        return output("labels").tobytes()

    return predict


def _working_configurations(predict: Callable[[str], bytes], space: Space) -> list[Params]:
    """Return a few random configurations that can be fitted, or raise the first fit's error."""
    rng = random.Random(0)
    working: list[Params] = []
    errors: list[Exception] = []
    while len(working) < _N_BASE_CONFIGURATIONS and len(errors) < _MAX_FAILED_FITS:
        try:
            params = sample(space, rng)
            predict(canonical(params))
            working.append(params)
        except Exception as error:
            errors.append(error)
    if not working:
        raise errors[0]
    return working


def _changes_predictions(
    predict: Callable[[str], bytes], base: Params, name: str, dimension: Dimension
) -> bool:
    """Return whether an extreme value of the parameter changes the predictions of `base`."""
    try:
        others = (predict(canonical(base | {name: value})) for value in extremes(dimension))
        return any(other != predict(canonical(base)) for other in others)
    except Exception:  # A value that makes the fit fail has an effect too.
        return True
