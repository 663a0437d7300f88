"""One replicate of one arm, from the dataset to its record: Sipper's protocol."""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import numpy as np

from tuneworth.core.status import OK, Kind, Status
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset
from tuneworth.metrics.settings import Output
from tuneworth.models.estimators import (
    Part,
    Predictor,
    estimator_call,
)
from tuneworth.models.weights import NO_WEIGHTS, weight_parameter
from tuneworth.search import Budget, run_search
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.search.spaces import parse_space
from tuneworth.tuning.records import LearnedDefaultScore, MetricTrials, Replicate
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.fast import FastTuningEngine
from tuneworth.tuning.train.objective import ValidationObjective
from tuneworth.tuning.train.problem import TuningProblem, model_seed, prepare_problem, search_seed
from tuneworth.tuning.train.reference import ReferenceTuningEngine

# Solving a kernel system holds about this many rows x rows matrices of 8-byte numbers.
KERNEL_COPIES = 3


def run_replicate(
    dataset: Dataset, settings: ReplicateSettings, replicate: int, isolate_fits: bool = False
) -> Replicate:
    started, metrics = time.process_time(), {}
    run_arm = _evaluate_defaults if settings.arm == DEFAULT_ARM else _tune
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, replicate)
        if not (skipped := reason_to_skip(problem, settings)):
            engine = make_engine(problem, settings)
            engine.isolates_fits = isolate_fits
            metrics["metrics"] = {
                metric: run_arm(ValidationObjective(engine, metric), settings, replicate)
                for metric in settings.metrics
            }
    return Replicate(
        status=skipped or OK,
        split_seed=problem.split_seed,
        fold_seed=problem.fold_seed,
        n_train=len(problem.final.y),
        n_test=len(problem.final.y_new),
        seconds=round(time.process_time() - started, 6),
    ).but(**metrics, **{} if problem.window is None else {"window": problem.window})


def run_trials(objective: ValidationObjective, settings: ReplicateSettings, replicate: int) -> None:
    """Run the arm's search. The objective keeps its trials."""
    seed = model_seed(settings, replicate)
    if settings.algorithm.default_first:
        objective.validate({}, seed)
    run_search(
        settings.arm,
        parse_space(settings.algorithm.space),
        lambda params: objective.validate(params, seed),
        Budget(settings.trials - len(objective.candidates)),
        search_seed(settings, replicate),
        settings.search_options,
    )


def score_configuration(
    dataset: Dataset, settings: ReplicateSettings, params: Params, replicate: int
) -> LearnedDefaultScore:
    """The test score of one configuration on a replicate's split, with no search."""
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, replicate)
        if skipped := reason_to_skip(problem, settings):
            return LearnedDefaultScore(status=skipped)
        engine = make_engine(problem, settings)
        result = engine.test(params, model_seed(settings, replicate), settings.metrics[0])
    return LearnedDefaultScore(status=result.status, score=result.score)


def make_engine(problem: TuningProblem, settings: ReplicateSettings) -> ReferenceTuningEngine:
    """The two engines give the same results."""
    if settings.engine == "reference":
        return ReferenceTuningEngine(problem, settings.algorithm)
    return FastTuningEngine(problem, settings.algorithm, settings.metrics)


def reason_to_skip(problem: TuningProblem, settings: ReplicateSettings) -> Status | None:
    algorithm, X = settings.algorithm, problem.final.X
    if algorithm.non_negative and X.min() < 0:
        cause = f"it needs non-negative features, and scaler {settings.scaler} leaves some"
        return Status(Kind.SKIPPED, cause)
    if problem.final.weights is not None:
        model = estimator_call(algorithm, {}, 0, problem.final.y).build()
        if not weight_parameter(model):
            return Status(Kind.SKIPPED, NO_WEIGHTS)
    gigabytes = KERNEL_COPIES * 8 * len(X) ** 2 / 1e9
    if algorithm.kernel_matrix and gigabytes > settings.memory_limit_gb:
        return Status(
            Kind.SKIPPED,
            f"its kernel matrix for {len(X):,} rows needs {gigabytes:,.1f} GB, "
            f"above tuning.memory_limit_gb ({settings.memory_limit_gb:g})",
        )
    return None


@contextmanager
def expected_warnings_hidden() -> Iterator[None]:
    """A search tries poor settings on small folds by design. Deprecations still show."""
    with warnings.catch_warnings():
        for category in (RuntimeWarning, UserWarning):  # ConvergenceWarning is a UserWarning
            warnings.filterwarnings("ignore", category=category)
        yield


def _tune(
    objective: ValidationObjective, settings: ReplicateSettings, replicate: int
) -> MetricTrials:
    run_trials(objective, settings, replicate)
    return objective.record(test_every_leader=True).but(
        search_seed=search_seed(settings, replicate)
    )


def _evaluate_defaults(
    objective: ValidationObjective, settings: ReplicateSettings, replicate: int
) -> MetricTrials:
    for index in range(settings.trials):
        objective.validate({}, model_seed(settings, replicate, index))
    engine, metric = objective.engine, objective.metric
    constant = partial(_fit_constant, engine.problem.classes)
    baseline = engine.measure(constant, [metric], [engine.problem.final])[metric].score
    return objective.record(test_every_leader=False).but(baseline=baseline)


def _fit_constant(classes: int, part: Part) -> Predictor:
    """The floor: it always answers the training part's mean, or its class shares."""

    def predict(needs: Output) -> Array:
        rows = len(part.y_new)
        if not classes:
            return np.full(rows, np.average(part.y, weights=part.weights))
        totals = np.bincount(part.y, part.weights, classes)
        shares = totals / totals.sum()
        return np.full(rows, shares.argmax()) if needs == "labels" else np.tile(shares, (rows, 1))

    return predict
