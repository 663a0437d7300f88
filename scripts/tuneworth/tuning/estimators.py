"""From an algorithm and a configuration to a real estimator, fitted through its public API."""

import inspect
import os
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.core.spaces import Params
from tuneworth.data.dataset import Array
from tuneworth.tuning.calls import Call, load
from tuneworth.tuning.translations import TRANSLATIONS

Algorithm = dict[str, Any]  # an entry of catalog/algorithms.yaml, or of the config, with its name
Predictor = Callable[[str], Array]  # from what a metric needs to the model's output of that kind

_METHODS = {
    "labels": ("predict",),
    "scores": ("predict_proba", "decision_function"),
    "probabilities": ("predict_proba",),
}
_BOOSTERS = ("xgboost.", "lightgbm.")


class NoSuchOutput(Exception):
    """The estimator does not give the kind of output that a metric needs."""


def import_algorithm(algorithm: Algorithm) -> Any:
    """The algorithm's class, which may live in a file beside the user's config."""
    if (
        "folder" in algorithm
        and (folder := str(Path(algorithm["folder"]).resolve())) not in sys.path
    ):
        sys.path.append(folder)
    return load(algorithm["class"])


def estimator_call(algorithm: Algorithm, params: Params, seed: int, y: Array) -> Call:
    seeding = {"random_state": seed} if _takes_seed(algorithm["class"]) else {}
    call = Call(algorithm["class"], seeding | algorithm.get("fixed", {}) | params)
    return TRANSLATIONS[algorithm["translate"]](call, y) if "translate" in algorithm else call


def granted_threads() -> int:
    """Snakemake passes a job's threads on in this variable, for BLAS and OpenMP."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def build_estimator(call: Call) -> Any:
    # The boosters would otherwise take every core of the machine.
    threads = {"n_jobs": granted_threads()} if call.path.startswith(_BOOSTERS) else {}
    return call.given(**threads).build()


def fit_plain(call: Call, X: Array, y: Array, X_new: Array, classes: int) -> Predictor:
    """Fit now, and predict `X_new` on request. `classes` is 0 for regression."""
    # A rare class can drop out of a fold, and XGBoost refuses labels with a gap.
    seen, codes = np.unique(y, return_inverse=True) if classes else (None, y)
    model = build_estimator(call)
    model.fit(X.copy(), codes.copy())  # the user's estimator may write to its input

    def predict(needs: str) -> Array:
        method = next((name for name in _METHODS[needs] if hasattr(model, name)), None)
        if method is None:
            raise NoSuchOutput(f"the estimator gives no {needs}")
        output = np.asarray(getattr(model, method)(X_new.copy()))
        if seen is None:
            return output.astype(float).reshape(len(X_new))
        if needs == "labels":
            return np.asarray(seen[output.astype(int).reshape(len(X_new))])
        return _by_class(output, seen, classes, method)

    return predict


def _by_class(output: Array, seen: Array, classes: int, method: str) -> Array:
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
    return path.startswith(_BOOSTERS) or "random_state" in inspect.signature(load(path)).parameters
