"""These functions score a network or a baseline, and return the scores that its record holds."""

import math

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.metrics.auc import binary_auc
from tuneworth.metrics.binary import confusion_matrix, probability_errors
from tuneworth.networks.records import THRESHOLD, BinaryScores


def score_probabilities(y: Array, probabilities: Array) -> BinaryScores | None:
    """Score predicted probabilities, or return None if any of them is NaN or infinite."""
    if not np.isfinite(probabilities).all():
        return None
    scores = score_predictions(y, probabilities > THRESHOLD, probabilities.astype(np.float64))
    return scores.but(**probability_errors(y, probabilities))


def score_predictions(y_true: Array, y_pred: Array, y_score: Array) -> BinaryScores:
    """Score predicted classes. The ROC AUC comes from `y_score`, and is None if it is undefined."""
    matrix = confusion_matrix(y_true, y_pred)
    auc = binary_auc(y_true == 1, y_score)
    return BinaryScores(
        accuracy=matrix.accuracy, auc=None if math.isnan(auc) else auc, **matrix._asdict()
    )
