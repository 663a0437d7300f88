"""Ensemble selection (Caruana et al. 2004), by squared error."""

import numpy as np

from tuneworth.data.dataset import Array

_STEPS = 20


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
