"""Held-out scores and gains, with intervals over the test rows (after Bayle et al. 2020).

The variance comes from a jackknife that leaves out one block of rows at a time. That serves any
metric, keeps the steps paired, and keeps groups whole. Under `time`, a block is a time window.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from tuneworth.data.blocks import independent_blocks
from tuneworth.data.dataset import Array
from tuneworth.data.settings import RANDOM, TIME
from tuneworth.decisions.objective import Objective
from tuneworth.decisions.problem import CVProblem
from tuneworth.decisions.scoring import Scoring
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import plain_gain
from tuneworth.stats.intervals import WIDENING, jackknife_error, t_interval

_BLOCKS = 50
# Under `time`, the final model also has far more rows than the folds had, and the future drifts.
WIDENING_UNDER_TIME = 2.0


@dataclass(frozen=True, eq=False)
class OutOfFoldPredictions:
    """A procedure's results for the test rows of all tested folds, one fold after the other."""

    outputs: Array
    predictions: Array

    def equals(self, other: "OutOfFoldPredictions") -> bool:
        pairs = (self.outputs, other.outputs), (self.predictions, other.predictions)
        return all(np.array_equal(*pair) for pair in pairs)


@dataclass(frozen=True, eq=False)
class JackknifeScores:
    overall: float
    without_block: Array  # This is the score with each block left out in turn.
    by_fold: Array  # This is empty unless the folds may hide groups.


def row_blocks(problem: CVProblem, rows: Array, count: int) -> Array:
    """Return a block for each row, such that the blocks' scores are about independent."""
    dataset = problem.dataset
    if problem.has_unknown_groups:
        dataset = replace(dataset, splitter=RANDOM, split_by=None)
    return independent_blocks(dataset, rows, count, problem.seed)


class Jackknife:
    """Scores out-of-fold predictions. Its intervals hold for the final model on new rows."""

    def __init__(self, problem: CVProblem, confidence: float) -> None:
        self.problem, self.objective = problem, problem.scoring.objective
        self._confidence, folds = confidence, problem.folds
        self.rows = folds.rows_of(folds.tested)
        self.fold_of_row = np.repeat(
            np.arange(len(folds.tested)), [len(folds.split(fold)[1]) for fold in folds.tested]
        )
        self._blocks = row_blocks(problem, self.rows, _BLOCKS)
        self._distinct_rows = len(np.unique(self.rows))
        # A test set scores the very model that is saved, so only its rows' noise counts.
        usual = 1 if folds.test else WIDENING
        self._widening = WIDENING_UNDER_TIME if problem.dataset.splitter == TIME else usual

    def overall(self, predicted: OutOfFoldPredictions, scoring: Scoring | None = None) -> float:
        """Return the score by the decision's metric, or by another one."""
        return self._score(predicted, self._blocks >= 0, scoring or self.problem.scoring)

    def scores(self, predicted: OutOfFoldPredictions) -> JackknifeScores:
        def score_on(mask: Array) -> float:
            return self._score(predicted, mask, self.problem.scoring)

        folds = range(len(self.problem.folds.tested) if self.problem.has_unknown_groups else 0)
        return JackknifeScores(
            self.overall(predicted),
            np.array([score_on(self._blocks != block) for block in np.unique(self._blocks)]),
            np.array([score_on(self.fold_of_row == fold) for fold in folds]),
        )

    def _score(self, predicted: OutOfFoldPredictions, mask: Array, scoring: Scoring) -> float:
        """Pool the folds, unless the user gave them or the metric ranks rows.

        A ranking is scored fold by fold, since two models' probabilities differ in scale.
        """
        parts = [mask]
        if scoring.objective.needs == "scores" or self.problem.folds.are_given:
            parts = [mask & (self.fold_of_row == fold) for fold in range(self.fold_of_row[-1] + 1)]
        scores = [
            scoring.score(self.rows[part], predicted.outputs[part], predicted.predictions[part])
            for part in parts
            if part.any()
        ]
        defined = list(filter(math.isfinite, scores))
        return sum(defined) / len(defined) if defined else math.nan

    def score(self, scores: JackknifeScores) -> Estimate:
        """Return the score with its interval, which ends at the perfect score."""
        found = self._estimate(scores.overall, scores.without_block, scores.by_fold, 0)
        best = self.objective.best
        if best is None or found.low is None or found.high is None:
            return found
        if self.objective.lower:
            return found.but(low=max(found.low, best))
        return found.but(high=min(found.high, best))

    def gain(self, before: JackknifeScores, after: JackknifeScores) -> Estimate:
        """Return the gain with its interval, which allows for what one more row could change."""
        return self._estimate(
            float(_gain(self.objective, before.overall, after.overall)),
            _gain(self.objective, before.without_block, after.without_block),
            _gain(self.objective, before.by_fold, after.by_fold),
            self.objective.unit / self._distinct_rows,
        )

    def is_shown_to_gain(self, before: JackknifeScores, after: JackknifeScores) -> bool:
        """Return whether the interval of the gain, or of the plain difference, lies above 0.

        A target outlier adds the same to both errors, which cancels only in their difference.
        """
        sign, is_relative = -1 if self.objective.lower else 1, self.objective.gain == "relative"
        unit = (
            abs(before.overall - (self.objective.best or 0)) if is_relative else self.objective.unit
        )
        difference = self._estimate(
            sign * (after.overall - before.overall),
            sign * (after.without_block - before.without_block),
            sign * (after.by_fold - before.by_fold),
            unit / self._distinct_rows,
        )
        return (difference.low or 0) > 0 or (self.gain(before, after).low or 0) > 0

    def _estimate(
        self, value: float, without_block: Array, by_fold: Array, least_error: float
    ) -> Estimate:
        error = jackknife_error(without_block)
        if len(by_fold := by_fold[np.isfinite(by_fold)]) > 1:
            # Groups that we do not know of show in the differences between the user's folds.
            error = max(error, float(by_fold.std(ddof=1)) / math.sqrt(len(by_fold)))
        error = math.hypot(self._widening * error, least_error)
        return t_interval(value, error, len(without_block) - 1, self._confidence)


def _gain(objective: Objective, before: Array | float, after: Array | float) -> Array:
    perfect = (objective.best or 0) if objective.gain == "relative" else None
    return plain_gain(before, after, objective.lower, perfect)
