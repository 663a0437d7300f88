"""This module builds an algorithm's estimator, and fits it through its library's public API."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuneworth.core.extensions import ADAPTERS
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.metrics.settings import Output
from tuneworth.models.calls import EstimatorCall
from tuneworth.models.libraries import library_at
from tuneworth.models.libraries.plain import TrainingRows
from tuneworth.models.seeding import global_generators_seeded, with_nested_seeds
from tuneworth.models.settings import AlgorithmSettings
from tuneworth.models.weights import NO_WEIGHTS, around_one, weight_parameters

# A predictor returns a fitted model's labels, scores or probabilities for the test rows.
Predictor = Callable[[Output], Array]

_METHODS_BY_OUTPUT = {
    "labels": ("predict",),
    "scores": ("predict_proba", "decision_function"),
    "probabilities": ("predict_proba",),
}


class NoWeights(Exception):
    """The rows have sample weights, which the estimator does not accept."""


class NoSuchOutput(Exception):
    """The estimator does not give the kind of output that a metric needs."""


@dataclass(frozen=True, eq=False)
class TrainTestData:
    """This is one split of a dataset into training rows and test rows.

    The fields that end in `_new` belong to the test rows. `is_category` marks the categorical
    columns for an algorithm that handles them natively. `blocks_new` assigns the rows of a fixed
    test file to the blocks of a jackknife.
    """

    X: Array
    y: Array
    X_new: Array
    y_new: Array
    is_category: Array | None = None
    weights: Array | None = None
    weights_new: Array | None = None
    blocks_new: Array | None = None


def estimator_call(
    algorithm: AlgorithmSettings, params: Params, seed: int, y: Array
) -> EstimatorCall:
    """Return the constructor call for one configuration, seeded and translated by its adapter."""
    library = library_at(algorithm.class_path)
    given = algorithm.fixed | params
    seeding = library.unless_given(library.seeding(algorithm.class_path, seed), given)
    call = EstimatorCall(algorithm.class_path, seeding | given)
    return ADAPTERS.load(algorithm.translate).translate(call, y) if algorithm.translate else call


def fit_estimator(
    call: EstimatorCall, rows: TrainingRows, is_category: Array | None, seed: int
) -> Any:
    """Build and fit an estimator. The seed also reaches one that has no `random_state`."""
    library = library_at(call.path)(() if is_category is None else is_category)
    arguments = library.category_arguments() if library.categories else {}
    with global_generators_seeded(seed):
        model = call.given(**arguments, **library.threading(granted_threads())).build()
    model = with_nested_seeds(model, seed)
    if rows.weights is not None:
        if not weight_parameters(model):
            raise NoWeights(NO_WEIGHTS)
        rows = rows._replace(weights=around_one(rows.weights))
    # Building the estimator may have imported a library whose generator is not seeded yet.
    with global_generators_seeded(seed):
        library.fit(model, rows)
    return model


def granted_threads() -> int:
    """Return the number of threads that Snakemake has granted to this job."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def fit_plain(call: EstimatorCall, part: TrainTestData, classes: int, seed: int) -> Predictor:
    """Fit an estimator to the training rows, and return its predictor for the test rows.

    `classes` is the number of classes in the dataset, or 0 for regression.
    """
    # A fold can lack a rare class, and XGBoost needs consecutive labels, so they are renumbered.
    seen, codes = np.unique(part.y, return_inverse=True) if classes else (None, part.y)
    # The arrays are copied, since a user's estimator may write to its input.
    rows = TrainingRows(part.X.copy(), codes.copy(), part.weights)
    model = fit_estimator(call, rows, part.is_category, seed)
    X_new = part.X_new

    def predict(needs: Output) -> Array:
        method = next((name for name in _METHODS_BY_OUTPUT[needs] if hasattr(model, name)), None)
        if method is None:
            raise NoSuchOutput(f"the estimator gives no {needs}")
        with global_generators_seeded(seed):
            output = np.asarray(getattr(model, method)(X_new.copy()))
        if seen is None:
            return output.astype(float).reshape(len(X_new))
        if needs == "labels":
            return np.asarray(seen[output.astype(int).reshape(len(X_new))])
        return by_class(output, seen, classes, method)

    return predict


def by_class(output: Array, seen: Array, classes: int, method: str) -> Array:
    """Expand a model's scores to one column for each class of the dataset.

    `seen` lists the classes of the training rows. Any other class gets the lowest score.
    """
    if output.ndim == 1:
        output = np.column_stack([-output, output])
    absent = 0.0 if method == "predict_proba" else output.min() - 1
    columns = np.full((len(output), classes), absent, dtype=output.dtype)
    columns[:, seen] = output[:, : len(seen)]
    return columns
