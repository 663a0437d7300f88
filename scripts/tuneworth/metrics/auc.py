"""The area under the ROC curve, by counting pairs. Equal counts give exactly equal scores."""

import math

import numpy as np

from tuneworth.data.dataset import Array


def binary_auc(is_positive: Array, scores: Array, sample_weight: Array | None = None) -> float:
    """The share of positive-negative pairs in the right order, with ties counting half.

    NaN if either class is absent.
    """
    weights = np.ones(len(scores)) if sample_weight is None else sample_weight
    order = scores[~is_positive].argsort()
    positives, negatives = scores[is_positive], scores[~is_positive][order]
    below = np.r_[0, weights[~is_positive][order].cumsum()]
    beaten = sum(below[negatives.searchsorted(positives, side)] for side in ("left", "right"))
    pairs = weights[is_positive].sum() * below[-1]
    return float(np.sum(weights[is_positive] * beaten) / (2 * pairs)) if pairs else math.nan
