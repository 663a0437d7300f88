"""Ensemble selection by squared error (Caruana et al. 2004)."""

import numpy as np

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME
from tuneworth.decisions.targets import Bounds, floor_of, outlier_rows

_STEPS = 20
# A member stays in an ensemble only if the squared error would rise by this share without it.
_LEAST_CONTRIBUTION = 0.001
# A large member must contribute more, in proportion to its size, and at most this much more.
_CONTRIBUTION_OF_A_LARGE_MEMBER, _LARGE_MB = 0.01, 100


def residuals_of(dataset: Dataset, rows: Array, outputs: Array) -> Array:
    """Return the residuals of one or several outputs, whose squares sum to the weighted error.

    The target's outliers get residuals of 0, since no model predicts them.
    """
    truth, classes, weights = dataset.y[rows], len(dataset.labels), dataset.weights_of(rows)
    residuals = outputs - (np.eye(classes)[truth] if classes else truth[:, None])
    residuals[..., np.isin(rows, outlier_rows(dataset)), :] = 0
    return np.asarray(residuals if weights is None else residuals * np.sqrt(weights)[:, None])


def ensemble_bounds(dataset: Dataset, training_rows: Array) -> Bounds:
    """Return the range to which a regression ensemble is clipped: that of its training targets.

    Under `time` there is no upper bound, since the target may have a trend.
    """
    y = dataset.y[training_rows]
    if dataset.splitter == TIME:
        return floor_of(y), np.inf
    return max(float(y.min()), floor_of(y)), float(y.max())


def ensemble_output(
    dataset: Dataset, training_rows: Array, weights: list[float], outputs: list[Array]
) -> Array:
    """Return the weighted mean of the members' outputs. A single model's output stays as it is."""
    if len(outputs) == 1:
        return outputs[0]
    mean = np.tensordot(weights, outputs, 1)
    return mean if dataset.labels else mean.clip(*ensemble_bounds(dataset, training_rows))


def ensemble_weights(residuals: Array, megabytes: Array | None = None) -> Array:
    """Return a weight for each row of residuals, which is 0 for a model that adds next to nothing.

    The members are selected greedily. Then, one at a time, a member is removed if that hardly
    raises the squared error, and the others are weighted again. A larger member must lower the
    error by more to stay. `megabytes` has each fitted model's size.
    """
    products = residuals @ residuals.T
    sizes = np.zeros(len(products)) if megabytes is None else np.minimum(megabytes / _LARGE_MB, 1)
    required = _LEAST_CONTRIBUTION + _CONTRIBUTION_OF_A_LARGE_MEMBER * sizes
    (weights,), (error,) = _greedy_ensembles(products, np.ones((1, len(products)), bool))
    while len(members := np.flatnonzero(weights)) > 1:
        without_each = (weights > 0) & (np.arange(len(weights)) != members[:, None])
        smaller, errors = _greedy_ensembles(products, without_each)
        surplus = errors - error * (1 + required[members])
        if surplus[weakest := surplus.argmin()] > 0:
            break
        weights, error = smaller[weakest], errors[weakest]
    return np.asarray(weights)


def _greedy_ensembles(products: Array, is_allowed: Array) -> tuple[Array, Array]:
    """Return the weights and the squared error of an ensemble for each row of `is_allowed`.

    Each step adds the allowed model that helps most. The squared error of a mean follows from the
    products of the models' residuals.
    """
    counts, best = np.zeros(is_allowed.shape), np.zeros(is_allowed.shape)
    least_errors = np.full(len(is_allowed), np.inf)
    for size in range(1, _STEPS + 1):
        shared = counts @ products
        sums = (shared * counts).sum(axis=1, keepdims=True) + 2 * shared + np.diag(products)
        errors = np.where(is_allowed, sums / size**2, np.inf)
        counts[np.arange(len(counts)), errors.argmin(axis=1)] += 1
        # A tie goes to the smaller ensemble.
        is_better = errors.min(axis=1) < least_errors * (1 - 1e-9)
        best[is_better] = counts[is_better] / size
        least_errors[is_better] = errors.min(axis=1)[is_better]
    return best, least_errors
