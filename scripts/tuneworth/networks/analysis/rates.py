"""These functions add rates and confidence intervals to the scores that a record holds."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from tuneworth.data.dataset import Array
from tuneworth.metrics.confusion import ConfusionMatrix
from tuneworth.networks.records import BinaryScores, Scores
from tuneworth.stats.intervals import jackknife_error, t_interval
from tuneworth.store.files import Row


def with_rates(scores: Scores) -> Row:
    """Return the scores as a dictionary, with the rates of a binary confusion matrix added."""
    if not isinstance(scores, BinaryScores):
        return scores.given() | {"one_class": scores.one_class}
    matrix = ConfusionMatrix(scores.tp, scores.fp, scores.fn, scores.tn)
    return scores.given() | matrix.rates() | {"one_class": scores.one_class}


def accuracy_interval(accuracy: float, n_rows: int, confidence: float) -> tuple[float, float]:
    """Return the Wilson score interval of the accuracy."""
    n_correct = round(accuracy * n_rows)
    low, high = stats.binomtest(n_correct, n_rows).proportion_ci(confidence, "wilson")
    return float(low), float(high)


def auc_interval(y: ArrayLike, probabilities: ArrayLike, confidence: float) -> tuple[float, float]:
    """Return DeLong's interval of the ROC AUC, computed on the logit scale to stay within 0 and 1.

    Both bounds are NaN if a class has fewer than two rows, or if the standard error is 0.
    """
    is_positive = np.asarray(y) == 1
    values = np.asarray(probabilities)
    if min(is_positive.sum(), (~is_positive).sum()) < 2:
        return math.nan, math.nan
    ranks = stats.rankdata(values)
    # A row's placement is the fraction of the other class's rows that have a lower probability.
    placements = [
        (ranks[members] - stats.rankdata(values[members])) / (~members).sum()
        for members in (is_positive, ~is_positive)
    ]
    auc = placements[0].mean()
    standard_error = math.sqrt(
        sum(placement.var(ddof=1) / len(placement) for placement in placements)
    )
    if standard_error == 0:
        return math.nan, math.nan
    margin = stats.norm.ppf((1 + confidence) / 2) * standard_error / (auc * (1 - auc))
    low, high = special.expit(special.logit(auc) + np.array([-margin, margin]))
    return float(low), float(high)


def widened_for_blocks(
    bounds: tuple[float, float],
    score: Callable[[Array], float],
    blocks: Array,
    confidence: float,
    lowest: float = 0,
) -> tuple[float, float]:
    """Widen an interval that assumes independent rows, to allow for correlation within blocks.

    `score` computes the score of the rows that a boolean mask selects. The result covers both
    `bounds` and the interval of a leave-one-block-out jackknife, because the jackknife alone finds
    no variance if the blocks happen to agree. It stays between `lowest` and 1.
    """
    leave_one_out = np.array([score(blocks != block) for block in np.unique(blocks)])
    value = score(np.ones(len(blocks), bool))
    standard_error = jackknife_error(leave_one_out)
    low, high = t_interval(value, standard_error, len(leave_one_out) - 1, confidence).ends
    return float(np.clip(low, lowest, bounds[0])), float(np.clip(high, bounds[1], 1))
