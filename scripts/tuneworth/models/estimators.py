"""From an algorithm and a configuration to a real estimator, fitted through its public API."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuneworth.core.extensions import ADAPTERS
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.metrics.settings import Output
from tuneworth.models.calls import Call
from tuneworth.models.libraries import library_at
from tuneworth.models.libraries.plain import Rows
from tuneworth.models.seeding import global_generators_seeded, with_nested_seeds
from tuneworth.models.settings import Estimator
from tuneworth.models.weights import NO_WEIGHTS, around_one, weight_parameter

Predictor = Callable[[Output], Array]  # from what a metric needs to the model's output of that kind

_METHODS = {
    "labels": ("predict",),
    "scores": ("predict_proba", "decision_function"),
    "probabilities": ("predict_proba",),
}


class NoWeights(Exception):
    """The rows have weights, which the estimator cannot take."""


class NoSuchOutput(Exception):
    """The estimator does not give the kind of output that a metric needs."""


@dataclass(frozen=True, eq=False)
class Part:
    """Rows to fit, and other rows to score."""

    X: Array
    y: Array
    X_new: Array
    y_new: Array
    is_category: Array | None = None  # by column, for an algorithm with native categories
    weights: Array | None = None
    weights_new: Array | None = None
    blocks_new: Array | None = None  # of a fixed test file's rows, for its interval


def estimator_call(algorithm: Estimator, params: Params, seed: int, y: Array) -> Call:
    library, given = library_at(algorithm.class_path), algorithm.fixed | params
    seeding = library.unless_given(library.seeding(algorithm.class_path, seed), given)
    call = Call(algorithm.class_path, seeding | given)
    return ADAPTERS.load(algorithm.translate).translate(call, y) if algorithm.translate else call


def fit_estimator(call: Call, rows: Rows, is_category: Array | None, seed: int) -> Any:
    """Build and fit an estimator. The seed also reaches one that has no `random_state`."""
    library = library_at(call.path)(() if is_category is None else is_category)
    arguments = library.category_arguments() if library.categories else {}
    with global_generators_seeded(seed):
        model = call.given(**arguments, **library.threading(granted_threads())).build()
    model = with_nested_seeds(model, seed)
    if rows.weights is not None:
        if not weight_parameter(model):
            raise NoWeights(NO_WEIGHTS)
        rows = rows._replace(weights=around_one(rows.weights))
    # Building the estimator may have imported a library whose generator is not seeded yet.
    with global_generators_seeded(seed):
        library.fit(model, rows)
    return model


def granted_threads() -> int:
    """Snakemake passes a job's threads on in this variable, for BLAS and OpenMP."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def fit_plain(call: Call, part: Part, classes: int, seed: int) -> Predictor:
    """Fit now, and predict the new rows on request. `classes` is 0 for regression."""
    # A rare class can drop out of a fold, and XGBoost refuses labels with a gap.
    seen, codes = np.unique(part.y, return_inverse=True) if classes else (None, part.y)
    # Copies, since the user's estimator may write to its input.
    rows = Rows(part.X.copy(), codes.copy(), part.weights)
    model = fit_estimator(call, rows, part.is_category, seed)
    X_new = part.X_new

    def predict(needs: Output) -> Array:
        method = next((name for name in _METHODS[needs] if hasattr(model, name)), None)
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
    """A column for every class of the dataset; one that was never fitted ranks last."""
    if output.ndim == 1:
        output = np.column_stack([-output, output])
    absent = 0.0 if method == "predict_proba" else output.min() - 1
    columns = np.full((len(output), classes), absent, dtype=output.dtype)
    columns[:, seen] = output[:, : len(seen)]
    return columns
