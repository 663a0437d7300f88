"""Rates from a confusion matrix, and intervals over the test rows."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy import special, stats

from tuneworth.data.dataset import Array
from tuneworth.networks.records import Scores
from tuneworth.stats.intervals import jackknife_error, t_interval
from tuneworth.store.files import Row


def with_rates(scores: Scores) -> Row:
    """Precision, recall and F1: of the positive class, and weighted by both classes' sizes."""
    tp, fp, fn, tn = scores.tp, scores.fp, scores.fn, scores.tn
    positive, negative = _class_rates(tp, fp, fn), _class_rates(tn, fn, fp)
    share = (tp + fn) / (tp + fp + fn + tn)
    weighted = {
        f"{name}_weighted": share * positive[name] + (1 - share) * negative[name]
        for name in positive
    }
    others = {"specificity": negative["recall"], "one_class": scores.one_class}
    return scores.given() | positive | weighted | others


def _class_rates(hits: int, false_alarms: int, misses: int) -> dict[str, float]:
    """A rate of no cases is 0, as in scikit-learn."""
    return {
        "precision": hits / max(hits + false_alarms, 1),
        "recall": hits / max(hits + misses, 1),
        "f1": 2 * hits / max(2 * hits + false_alarms + misses, 1),
    }


def accuracy_interval(scores: Scores, confidence: float) -> tuple[float, float]:
    """Wilson's score interval."""
    right, wrong = scores.tp + scores.tn, scores.fp + scores.fn
    low, high = stats.binomtest(right, right + wrong).proportion_ci(confidence, "wilson")
    return float(low), float(high)


def auc_interval(y: ArrayLike, probabilities: ArrayLike, confidence: float) -> tuple[float, float]:
    """DeLong's interval, on the logit scale so that it stays within 0 and 1."""
    is_positive, values = np.asarray(y) == 1, np.asarray(probabilities)
    if min(is_positive.sum(), (~is_positive).sum()) < 2:
        return math.nan, math.nan
    ranks = stats.rankdata(values)
    # For each row, the share of the other class that lies below it.
    placements = [
        (ranks[members] - stats.rankdata(values[members])) / (~members).sum()
        for members in (is_positive, ~is_positive)
    ]
    auc = placements[0].mean()
    error = math.sqrt(sum(shares.var(ddof=1) / len(shares) for shares in placements))
    if error == 0:
        return math.nan, math.nan
    margin = stats.norm.ppf((1 + confidence) / 2) * error / (auc * (1 - auc))
    low, high = special.expit(special.logit(auc) + np.array([-margin, margin]))
    return float(low), float(high)


def widened_for_blocks(
    ends: tuple[float, float], score: Callable[[Array], float], blocks: Array, confidence: float
) -> tuple[float, float]:
    """For rows that depend on others of their block. `score` takes a mask of the rows.

    It spans a jackknife's interval and the one for independent rows, since the jackknife sees no
    noise where the blocks happen to agree.
    """
    left_out = np.array([score(blocks != block) for block in np.unique(blocks)])
    value, error = score(np.ones(len(blocks), bool)), jackknife_error(left_out)
    low, high = t_interval(value, error, len(left_out) - 1, confidence).ends
    return float(np.clip(low, 0, ends[0])), float(np.clip(high, ends[1], 1))
