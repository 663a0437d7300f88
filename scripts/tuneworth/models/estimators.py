"""From an algorithm and a configuration to a real estimator, fitted through its public API."""

import inspect
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

import numpy as np

from tuneworth.core.extensions import ADAPTERS, import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.metrics.settings import Output
from tuneworth.models.calls import Call
from tuneworth.models.settings import Estimator
from tuneworth.models.weights import NO_WEIGHTS, around_one, weight_parameter

Predictor = Callable[[Output], Array]  # from what a metric needs to the model's output of that kind

_METHODS = {
    "labels": ("predict",),
    "scores": ("predict_proba", "decision_function"),
    "probabilities": ("predict_proba",),
}
_BOOSTERS = ("xgboost.", "lightgbm.")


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


def adapter_function(algorithm: Estimator, name: Literal["translate", "fit"]) -> Any:
    """The function of the algorithm's adapter, or None where it has no such thing."""
    return getattr(ADAPTERS.load(algorithm.translate), name, None) if algorithm.translate else None


def estimator_call(algorithm: Estimator, params: Params, seed: int, y: Array) -> Call:
    seeding = {"random_state": seed} if _takes_seed(algorithm.class_path) else {}
    call = Call(algorithm.class_path, seeding | algorithm.fixed | params)
    translate = adapter_function(algorithm, "translate")
    return translate(call, y) if translate else call


def takes_weights(algorithm: Estimator, model: Any) -> bool:
    return not adapter_function(algorithm, "fit") and bool(weight_parameter(model))


def fit_estimator(
    algorithm: Estimator, model: Any, X: Array, y: Array, is_category: Any, weights: Array | None
) -> None:
    if weights is not None:
        if not takes_weights(algorithm, model):
            raise NoWeights(NO_WEIGHTS)
        model.fit(X, y, **{str(weight_parameter(model)): around_one(weights)})
    elif fit := adapter_function(algorithm, "fit"):
        fit(model, X, y, np.zeros(X.shape[1], bool) if is_category is None else is_category)
    else:
        model.fit(X, y)


def granted_threads() -> int:
    """Snakemake passes a job's threads on in this variable, for BLAS and OpenMP."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def build_estimator(call: Call) -> Any:
    # The boosters would otherwise take every core of the machine.
    threads = {"n_jobs": granted_threads()} if call.path.startswith(_BOOSTERS) else {}
    return call.given(**threads).build()


def fit_plain(algorithm: Estimator, call: Call, part: Part, classes: int) -> Predictor:
    """Fit now, and predict the new rows on request. `classes` is 0 for regression."""
    # A rare class can drop out of a fold, and XGBoost refuses labels with a gap.
    seen, codes = np.unique(part.y, return_inverse=True) if classes else (None, part.y)
    model, X_new = build_estimator(call), part.X_new
    # Copies, since the user's estimator may write to its input.
    fit_estimator(algorithm, model, part.X.copy(), codes.copy(), part.is_category, part.weights)

    def predict(needs: Output) -> Array:
        method = next((name for name in _METHODS[needs] if hasattr(model, name)), None)
        if method is None:
            raise NoSuchOutput(f"the estimator gives no {needs}")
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


@cache
def _takes_seed(path: str) -> bool:
    # XGBoost's classes take it through **kwargs.
    return (
        path.startswith(_BOOSTERS)
        or "random_state" in inspect.signature(import_object(path)).parameters
    )
