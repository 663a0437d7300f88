"""These functions score a binary classifier with NumPy.

scikit-learn's metrics are not used, because their input validation takes longer than training a
small network.
"""

import math

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.metrics.auc import binary_auc
from tuneworth.networks.records import THRESHOLD, BinaryScores


def score_probabilities(y: Array, probabilities: Array) -> BinaryScores | None:
    """Score predicted probabilities, or return None if any of them is NaN or infinite."""
    if not np.isfinite(probabilities).all():
        return None
    y = y.astype(np.float64)
    probabilities = probabilities.astype(np.float64)
    return score_predictions(y, probabilities > THRESHOLD, probabilities).but(
        mse=float(np.mean((y - probabilities) ** 2)),
        msle=float(np.mean((np.log1p(y) - np.log1p(probabilities)) ** 2)),
    )


def score_predictions(y_true: Array, y_pred: Array, y_score: Array) -> BinaryScores:
    """Score predicted classes. The ROC AUC comes from `y_score`, and is None if it is undefined."""
    confusion_cell = 2 * y_true.astype(int) + y_pred.astype(int)
    tn, fp, fn, tp = np.bincount(confusion_cell, minlength=4).tolist()
    accuracy = (tp + tn) / len(y_true)
    auc = binary_auc(y_true == 1, y_score)
    return BinaryScores(
        accuracy=accuracy, auc=None if math.isnan(auc) else auc, tp=tp, fp=fp, fn=fn, tn=tn
    )
