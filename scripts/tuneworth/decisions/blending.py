"""Ensemble selection (Caruana et al. 2004), by squared error."""

import numpy as np

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME
from tuneworth.decisions.target_scales import floor_of, ruling_rows

_STEPS = 20


def residuals_of(dataset: Dataset, rows: Array, outputs: Array) -> Array:
    """Of one output or of several. Their squares add up to the weighted squared error.

    A few rows that would rule that are left out, since no model predicts them.
    """
    truth, classes, weights = dataset.y[rows], len(dataset.labels), dataset.weights_of(rows)
    residuals = outputs - (np.eye(classes)[truth] if classes else truth[:, None])
    residuals[..., np.isin(rows, ruling_rows(dataset)), :] = 0
    return np.asarray(residuals if weights is None else residuals * np.sqrt(weights)[:, None])


def bounds_of_blend(dataset: Dataset, fitted_rows: Array) -> tuple[float, float] | None:
    """A blend of quantities keeps to the targets' range, but under `time` they may have a trend.

    One wild feature sends a linear or polynomial member far astray, and the mean with it.
    """
    if dataset.labels:
        return None
    y = dataset.y[fitted_rows]
    if dataset.splitter == TIME:
        return floor_of(y), np.inf
    return max(float(y.min()), floor_of(y)), float(y.max())


def blend_weights(residuals: Array) -> Array:
    """A weight for each row of residuals. Each step adds the model that helps the mean most.

    The squared error of a mean follows from the residuals' products, so no step reads them again.
    """
    products = residuals @ residuals.T
    counts = np.zeros(len(residuals))
    best, least_error = counts, np.inf
    for size in range(1, _STEPS + 1):
        errors = (counts @ products @ counts + 2 * products @ counts + np.diag(products)) / size**2
        counts = counts + (np.arange(len(counts)) == errors.argmin())
        if errors.min() < least_error * (1 - 1e-9):  # a tie goes to the smaller blend
            best, least_error = counts / size, errors.min()
    return best
