"""Ensemble selection by squared error (Caruana et al. 2004)."""

import numpy as np

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME
from tuneworth.decisions.targets import Bounds, floor_of, outlier_rows

_STEPS = 20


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


def ensemble_weights(residuals: Array) -> Array:
    """Return a weight for each row of residuals, by adding the most helpful model at each step.

    The squared error of a mean follows from the residuals' products, which are computed once.
    """
    products = residuals @ residuals.T
    counts = np.zeros(len(residuals))
    best, least_error = counts, np.inf
    for size in range(1, _STEPS + 1):
        errors = (counts @ products @ counts + 2 * products @ counts + np.diag(products)) / size**2
        counts = counts + (np.arange(len(counts)) == errors.argmin())
        if errors.min() < least_error * (1 - 1e-9):  # A tie goes to the smaller ensemble.
            best, least_error = counts / size, errors.min()
    return best
