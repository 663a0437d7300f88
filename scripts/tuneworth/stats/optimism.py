"""Estimate how much of a search's best score is luck, and what to expect on new rows instead.

In every function, higher scores are better, and a trial that was pruned or failed has NaN.
`folds` has a row for each trial and a column for each fold, or is None if they are unknown.
"""

import math
from typing import NamedTuple

import numpy as np

from tuneworth.stats.estimate import Estimate
from tuneworth.stats.forecast import (
    CONFIDENCE,
    Floats,
    learned_coefficients,
    length_factor,
    score_gaps,
)
from tuneworth.stats.intervals import t_interval


class OptimismModel(NamedTuple):
    """These numbers are learned from other searches. The first three stand in for fold scores."""

    weights: list[float]  # The bias is the sum of the `ScoreGaps`, with these weights.
    trials_exponent: float  # That sum is multiplied by this power of the number of trials.
    margin: float  # This is the interval's half width, as a share of `distance_from_perfect`.
    # Folds share their training rows, and a small table often lacks the rare rows that are
    # predicted worst. So the standard error between folds is multiplied by this factor.
    widening: float

    def bias(self, scores: Floats, folds: Floats | None) -> float:
        if folds is not None:
            return leave_one_fold_out_bias(folds[np.isfinite(scores)])
        if (gaps := score_gaps(scores)) is None:
            return 0
        return float(np.dot(gaps, self.weights) * length_factor(len(scores), self.trials_exponent))

    def expected_score(self, scores: Floats, folds: Floats | None) -> Estimate:
        best = int(np.nanargmax(scores))
        value = float(scores[best]) - self.bias(scores, folds)
        # Equal fold scores, as when a rare class is never predicted, show nothing of the noise.
        if folds is None or not np.ptp(folds[best]):
            return Estimate.around(value, self.margin * distance_from_perfect(scores[best]))
        count = folds.shape[1]
        error = self.widening * folds[best].std(ddof=1) / math.sqrt(count)
        return t_interval(value, error, count - 1, CONFIDENCE)


def selection_bias(scores: Floats, folds: Floats | None) -> float:
    """Return the amount by which the best score is too high because it is the best of many."""
    return _shipped_model().bias(scores, folds)


def expected_score(scores: Floats, folds: Floats | None) -> Estimate | None:
    """Return the best trial's expected score on new rows, or None if one score is all there is."""
    if folds is None and score_gaps(scores) is None:
        return None
    return _shipped_model().expected_score(scores, folds)


def leave_one_fold_out_bias(folds: Floats) -> float:
    """Return the best mean score, minus the mean score of the trials that other folds select.

    Each fold scores the trial that is best on the other folds (Tsamardinos et al. 2018). The worst
    quarter of the trials is left out, since one that diverges on a single fold can lead on the
    others, and its loss there says nothing about the best trial.
    """
    folds = folds[np.isfinite(folds).all(axis=1)]
    means = folds.mean(axis=1)
    folds = folds[means >= np.quantile(means, 0.25, method="lower")]
    selected = (folds.sum(axis=1, keepdims=True) - folds).argmax(axis=0)
    return float(folds.mean(axis=1).max() - folds[selected, np.arange(folds.shape[1])].mean())


def distance_from_perfect(score: float) -> float:
    """Return a score's distance from 1 if it is between 0 and 1, and otherwise its size."""
    return 1 - score if 0 < score <= 1 else abs(score)


def _shipped_model() -> OptimismModel:
    return OptimismModel(**learned_coefficients()["optimism"])
