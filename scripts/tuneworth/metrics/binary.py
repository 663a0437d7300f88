"""These are the scores of a binary classifier that the network study stores and reports.

They use plain NumPy, because scikit-learn's input validation takes longer than training a small
network. A test holds them equal to scikit-learn's.
"""

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.metrics.confusion import ConfusionMatrix


def confusion_matrix(y_true: Array, y_pred: Array, weights: Array | None = None) -> ConfusionMatrix:
    """Count the outcomes of predictions, in which the positive class is 1 or True."""
    cells = 2 * y_true.astype(int) + y_pred.astype(int)
    tn, fp, fn, tp = np.bincount(cells, weights, minlength=4).tolist()
    return ConfusionMatrix(tp, fp, fn, tn)


def probability_errors(
    y_true: Array, probabilities: Array, weights: Array | None = None
) -> dict[str, float]:
    """Return the MSE and the MSLE of the positive class's probabilities.

    The MSE is also known as the Brier score.
    """
    y_true, probabilities = y_true.astype(np.float64), probabilities.astype(np.float64)
    log_errors = np.log1p(y_true) - np.log1p(probabilities)
    return {
        "mse": float(np.average((y_true - probabilities) ** 2, weights=weights)),
        "msle": float(np.average(log_errors**2, weights=weights)),
    }
