"""ROC AUC is computed here by counting pairs, so that equal counts give exactly equal scores."""

import math

import numpy as np

from tuneworth.data.dataset import Array


def binary_auc(is_positive: Array, scores: Array, sample_weight: Array | None = None) -> float:
    """Return the fraction of positive-negative pairs that the scores order correctly.

    A tie counts as half. The result is NaN if either class is absent.
    """
    weights = np.ones(len(scores)) if sample_weight is None else sample_weight
    order = scores[~is_positive].argsort()
    positives, negatives = scores[is_positive], scores[~is_positive][order]
    cumulative_weight = np.r_[0, weights[~is_positive][order].cumsum()]
    doubled_wins = sum(
        cumulative_weight[negatives.searchsorted(positives, side)] for side in ("left", "right")
    )
    pair_weight = weights[is_positive].sum() * cumulative_weight[-1]
    return (
        float(np.sum(weights[is_positive] * doubled_wins) / (2 * pair_weight))
        if pair_weight
        else math.nan
    )
