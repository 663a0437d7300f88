"""A few fits of the user's algorithms before training: can they fit, and does each parameter act?

The fits use training rows alone, and their scores decide nothing.
"""

import json
import random
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

from tuneworth.core.errors import UserError
from tuneworth.core.seeds import canonical
from tuneworth.core.status import Kind, Status
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Dataset
from tuneworth.models.checks import check_algorithm, extremes, library_defaults
from tuneworth.models.estimators import NoSuchOutput
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import Dimension, Space, parse_space, sample
from tuneworth.store.files import slug
from tuneworth.store.isolation import MachineError
from tuneworth.store.records import Checked, write_record
from tuneworth.store.workers import in_own_process
from tuneworth.tuning.plan import TuningPlan
from tuneworth.tuning.records import AlgorithmFacts
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.loading import load_first_search, load_search_code, subsample_rows
from tuneworth.tuning.train.problem import TuningProblem, prepare_problem
from tuneworth.tuning.train.reference import ReferenceTuningEngine
from tuneworth.tuning.train.replicate import expected_warnings_hidden, reason_to_skip
from tuneworth.tuning.train.reproducibility import reproducibility_warnings

FEW_ROWS = 1000
MOST_SECONDS = 60  # a probe that takes longer says nothing, and the study goes ahead
_TRIES = 30  # random configurations, in search of one that fits
_BASES = 3  # configurations from which each parameter is varied


def check_algorithms(plan: TuningPlan) -> Checked:
    for arm in plan.comparisons[0].arms[1:]:
        load_search_code(arm)
    notes = []
    for name, algorithm in plan.algorithms.items():
        check_algorithm(algorithm)
        inert = _probe(plan, algorithm) if plan.is_users(name) else {}
        facts = AlgorithmFacts(defaults=library_defaults(algorithm), inert=inert)
        write_record(plan.out / f"tuning/algorithms/{slug(name)}.json", facts)
        notes += [f"Warning: {name}'s {parameter} {why}" for parameter, why in inert.items()]
        if plan.is_users(name):
            notes += reproducibility_warnings(plan, algorithm, FEW_ROWS, _time_limit(plan))
    return Checked(notes=notes)


def _time_limit(plan: TuningPlan) -> float:
    return min(MOST_SECONDS, plan.settings.time_limit)


def _probe(plan: TuningPlan, algorithm: Algorithm) -> dict[str, str]:
    """Refuse it only if it fails on every sampled dataset, on few rows and on all."""
    limit, failure = _time_limit(plan), None
    for name in plan.sampled_datasets(algorithm.task):
        dataset, settings = load_first_search(plan.comparison(name, algorithm.name))
        for rows in sorted({min(FEW_ROWS, len(dataset.y)), len(dataset.y)}):
            try:
                found = in_own_process(
                    partial(_inert_parameters, subsample_rows(dataset, rows), settings), limit
                )
            except MachineError:
                return {}
            if not isinstance(found, Status):
                return found
            if found.kind != Kind.ERROR:  # a hang or a crash is for the study to record
                return {}
            failure = f"on {name}: {found.cause}"
    raise UserError(
        f"algorithms.{algorithm.name} can never be fitted with these settings. It failed {failure}"
    )


def _inert_parameters(dataset: Dataset, settings: ReplicateSettings) -> dict[str, str]:
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, 0)
        if reason_to_skip(problem, settings):
            return {}
        predict, space = _predictor(problem, settings), parse_space(settings.algorithm.space)
        predict("{}")
        bases = _fitting_configurations(predict, space)
        rows = len(problem.folds[0].y)
        return {
            name: f"changed no prediction when fitted to {rows:,} rows of {settings.dataset.name}."
            " Tuning it may gain nothing: check that the estimator uses it with these settings."
            for name, dimension in space.items()
            if dimension.size > 1
            and not any(_acts(predict, base, name, dimension) for base in bases)
        }


def _predictor(problem: TuningProblem, settings: ReplicateSettings) -> Callable[[str], bytes]:
    """From a configuration's JSON to all that its model says about a validation fold."""
    engine = ReferenceTuningEngine(problem, settings.algorithm)

    @cache
    def predict(params: str) -> bytes:
        output = engine.plain_fit(json.loads(params), 0)(problem.folds[0])
        with suppress(NoSuchOutput):
            if problem.classes:
                return output("labels").tobytes() + output("scores").tobytes()
        return output("labels").tobytes()

    return predict


def _fitting_configurations(predict: Callable[[str], bytes], space: Space) -> list[Params]:
    rng = random.Random(0)
    found: list[Params] = []
    errors: list[Exception] = []
    while len(found) < _BASES and len(errors) < _TRIES:
        try:
            predict(canonical(params := sample(space, rng)))
            found.append(params)
        except Exception as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found


def _acts(predict: Callable[[str], bytes], base: Params, name: str, dimension: Dimension) -> bool:
    try:
        others = (predict(canonical(base | {name: value})) for value in extremes(dimension))
        return any(other != predict(canonical(base)) for other in others)
    except Exception:  # a value that makes the fit fail is not ignored
        return True
