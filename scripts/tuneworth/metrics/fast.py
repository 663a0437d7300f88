"""The commonest metrics without scikit-learn's input checks, equal to its results to the last bit.

A search compares scores, so the order of the arithmetic matters here: a last-bit difference
could break a tie the other way.
"""

import math

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.metrics import reference
from tuneworth.metrics.reference import Context, Scorer


def _tallies(truth: Array, predicted: Array) -> tuple[Array, Array, Array]:
    """For each class: its rows, the rows predicted as it, and the rows that are both."""
    size = max(truth.max(), predicted.max()) + 1
    return (
        np.bincount(truth, minlength=size),
        np.bincount(predicted, minlength=size),
        np.bincount(truth[truth == predicted], minlength=size),
    )


def _accuracy(truth: Array, predicted: Array, context: Context) -> float:
    return np.count_nonzero(truth == predicted) / len(truth)


def _balanced_accuracy(truth: Array, predicted: Array, context: Context) -> float:
    actual, _, hits = _tallies(truth, predicted)
    return float(np.mean(hits[actual > 0] / actual[actual > 0]))


def _f1_by_class(truth: Array, predicted: Array) -> tuple[Array, Array]:
    actual, claimed, hits = _tallies(truth, predicted)
    seen = actual + claimed > 0
    return 2.0 * hits[seen] / (actual + claimed)[seen], actual[seen]


def _f1_macro(truth: Array, predicted: Array, context: Context) -> float:
    return float(np.mean(_f1_by_class(truth, predicted)[0]))


def _f1_weighted(truth: Array, predicted: Array, context: Context) -> float:
    f1, support = _f1_by_class(truth, predicted)
    return float(np.average(f1, weights=support))


def _r2(truth: Array, predicted: Array, context: Context) -> float:
    residual = np.sum((truth - predicted) ** 2)
    total = np.sum((truth - truth.mean()) ** 2)
    if total == 0:
        return float(reference.SCORERS["r2"](truth, predicted, context))
    return float(1 - residual / total)


def _adjusted_r2(truth: Array, predicted: Array, context: Context) -> float:
    return reference.adjust_r2(_r2(truth, predicted, context), len(truth), context.features)


def _rmse(truth: Array, predicted: Array, context: Context) -> float:
    return math.sqrt(np.mean((truth - predicted) ** 2))


SCORERS: dict[str, Scorer] = reference.SCORERS | {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "f1_macro": _f1_macro,
    "f1_weighted": _f1_weighted,
    "r2": _r2,
    "adjusted_r2": _adjusted_r2,
    "rmse": _rmse,
    "complement_rmse": lambda truth, predicted, context: 1 - _rmse(truth, predicted, context),
}
