"""Scores of a binary classifier, in NumPy: scikit-learn's checks take longer than a training."""

import math

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.metrics.auc import binary_auc
from tuneworth.networks.records import THRESHOLD, Scores


def score_probabilities(y: Array, probabilities: Array) -> Scores | None:
    """None if any probability is not a number."""
    if not np.isfinite(probabilities).all():
        return None
    y, probabilities = y.astype(np.float64), probabilities.astype(np.float64)
    return score_answers(y, probabilities > THRESHOLD, probabilities).but(
        mse=float(np.mean((y - probabilities) ** 2)),
        msle=float(np.mean((np.log1p(y) - np.log1p(probabilities)) ** 2)),
    )


def score_answers(y: Array, answers: Array, confidence: Array) -> Scores:
    tn, fp, fn, tp = np.bincount(2 * y.astype(int) + answers.astype(int), minlength=4).tolist()
    auc = None if math.isnan(area := binary_auc(y == 1, confidence)) else area
    return Scores(accuracy=(tp + tn) / len(y), auc=auc, tp=tp, fp=fp, fn=fn, tn=tn)
