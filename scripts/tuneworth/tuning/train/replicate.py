"""This module runs one replicate of the tuning study, by the protocol of Sipper (2022).

A replicate splits the dataset into training and test rows. For each metric, it cross-validates a
number of trials on the training rows, then refits the best trial and scores it on the test rows.
The trials either come from a search, or are the default model with different seeds.
"""

import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from tuneworth.core.status import OK, Status, StatusKind
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset
from tuneworth.metrics.settings import Output
from tuneworth.models.costs import kernel_matrix_mb
from tuneworth.models.estimators import (
    Predictor,
    TrainTestData,
    estimator_call,
)
from tuneworth.models.weights import NO_WEIGHTS, weight_parameters
from tuneworth.search import Budget, run_search
from tuneworth.search.registry import DEFAULT_ARM
from tuneworth.search.spaces import parse_space
from tuneworth.tuning.records import LearnedDefaultScore, MetricTrials, Replicate
from tuneworth.tuning.settings import ReplicateSettings
from tuneworth.tuning.train.fast import FastTuningEngine
from tuneworth.tuning.train.objective import ValidationObjective
from tuneworth.tuning.train.problem import TuningProblem, model_seed, prepare_problem, search_seed
from tuneworth.tuning.train.reference import ReferenceTuningEngine


def run_replicate(
    dataset: Dataset, settings: ReplicateSettings, replicate: int, isolate_fits: bool = False
) -> Replicate:
    """Run the default model or the search that `settings` names on one split of the dataset.

    With `isolate_fits`, each trial runs in its own process, so that one which runs out of memory
    fails alone.
    """
    started = time.process_time()
    run_metric = _evaluate_defaults if settings.arm == DEFAULT_ARM else _tune
    # A field that is not passed is left out of the stored record.
    optional_fields: dict[str, Any] = {}
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, replicate)
        skipped = reason_to_skip(problem, settings)
        if not skipped:
            engine = make_engine(problem, settings)
            engine.isolates_fits = isolate_fits
            optional_fields["metrics"] = {
                metric: run_metric(ValidationObjective(engine, metric), settings, replicate)
                for metric in settings.metrics
            }
    if problem.window is not None:
        optional_fields["window"] = problem.window
    return Replicate(
        status=skipped or OK,
        split_seed=problem.split_seed,
        fold_seed=problem.fold_seed,
        n_train=len(problem.final.y),
        n_test=len(problem.final.y_new),
        seconds=round(time.process_time() - started, 6),
        **optional_fields,
    )


def run_trials(objective: ValidationObjective, settings: ReplicateSettings, replicate: int) -> None:
    """Run the search that `settings` names. Its trials accumulate in `objective.trials`."""
    seed = model_seed(settings, replicate)
    if settings.algorithm.default_first:
        objective.validate({}, seed)
    run_search(
        settings.arm,
        parse_space(settings.algorithm.space),
        lambda params: objective.validate(params, seed),
        Budget(settings.trials - len(objective.trials)),
        search_seed(settings, replicate),
        settings.search_options,
    )


def score_configuration(
    dataset: Dataset, settings: ReplicateSettings, params: Params, replicate: int
) -> LearnedDefaultScore:
    """Return the test score of one configuration on a replicate's split, without any search."""
    with expected_warnings_hidden():
        problem = prepare_problem(dataset, settings, replicate)
        if skipped := reason_to_skip(problem, settings):
            return LearnedDefaultScore(status=skipped)
        engine = make_engine(problem, settings)
        result = engine.test(params, model_seed(settings, replicate), settings.metrics[0])
    return LearnedDefaultScore(status=result.status, score=result.score)


def make_engine(problem: TuningProblem, settings: ReplicateSettings) -> ReferenceTuningEngine:
    """Return the engine that fits and scores the trials. Both engines give the same scores."""
    if settings.engine == "reference":
        return ReferenceTuningEngine(problem, settings.algorithm)
    return FastTuningEngine(problem, settings.algorithm, settings.metrics)


def reason_to_skip(problem: TuningProblem, settings: ReplicateSettings) -> Status | None:
    """Return the status `skipped` and its cause if the algorithm cannot run here, or else None."""
    algorithm = settings.algorithm
    X = problem.final.X
    if algorithm.non_negative and X.min() < 0:
        cause = f"it needs non-negative features, and scaler {settings.scaler} leaves some"
        return Status(StatusKind.SKIPPED, cause)
    if problem.final.weights is not None:
        model = estimator_call(algorithm, {}, 0, problem.final.y).build()
        if not weight_parameters(model):
            return Status(StatusKind.SKIPPED, NO_WEIGHTS)
    gigabytes = kernel_matrix_mb(len(X)) / 1000
    if algorithm.kernel_matrix and gigabytes > settings.memory_limit_gb:
        return Status(
            StatusKind.SKIPPED,
            f"its kernel matrix for {len(X):,} rows needs {gigabytes:,.1f} GB, "
            f"above tuning.memory_limit_gb ({settings.memory_limit_gb:g})",
        )
    return None


@contextmanager
def expected_warnings_hidden() -> Iterator[None]:
    """Hide the warnings that poor parameters and small folds cause, but not deprecations."""
    with warnings.catch_warnings():
        # UserWarning includes scikit-learn's ConvergenceWarning.
        for category in (RuntimeWarning, UserWarning):
            warnings.filterwarnings("ignore", category=category)
        yield


def _tune(
    objective: ValidationObjective, settings: ReplicateSettings, replicate: int
) -> MetricTrials:
    """Run the search for one metric, and return its record."""
    run_trials(objective, settings, replicate)
    record = objective.record(test_every_incumbent=True)
    return record.but(search_seed=search_seed(settings, replicate))


def _evaluate_defaults(
    objective: ValidationObjective, settings: ReplicateSettings, replicate: int
) -> MetricTrials:
    """Try the default model with several seeds, and score a constant prediction as a baseline."""
    for index in range(settings.trials):
        objective.validate({}, model_seed(settings, replicate, index))
    engine = objective.engine
    metric = objective.metric
    fit_constant = partial(_fit_constant, engine.problem.classes)
    baseline = engine.measure(fit_constant, [metric], [engine.problem.final])[metric].score
    return objective.record(test_every_incumbent=False).but(baseline=baseline)


def _fit_constant(n_classes: int, part: TrainTestData) -> Predictor:
    """Return a dummy model that predicts the training rows' mean, or their class frequencies."""

    def predict(needs: Output) -> Array:
        n_rows = len(part.y_new)
        if not n_classes:
            return np.full(n_rows, np.average(part.y, weights=part.weights))
        totals = np.bincount(part.y, part.weights, n_classes)
        frequencies = totals / totals.sum()
        if needs == "labels":
            return np.full(n_rows, frequencies.argmax())
        return np.tile(frequencies, (n_rows, 1))

    return predict
