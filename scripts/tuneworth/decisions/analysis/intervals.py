"""Scores and gains, with intervals over the rows (after Bayle et al. 2020).

The variance is a jackknife's that leaves out one block of rows at a time. That serves any metric,
keeps the steps paired, and keeps groups whole. Under `time` a block is a stretch of time.
"""

import math
from dataclasses import dataclass

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.data.splits import splitter_of
from tuneworth.decisions.objective import Objective
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.scoring import Scoring
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import plain_gain
from tuneworth.stats.intervals import jackknife_error, t_interval

_BLOCKS = 50
# The rows' noise is not all: the final model is fitted anew, and its choice may be another.
# docs/decide-method.md says how both factors were chosen.
WIDENING = 1.4
# Under `time` it also has far more rows than the tested ones had, and meets a future that drifts.
WIDENING_UNDER_TIME = 2.0


@dataclass(frozen=True, eq=False)
class Tested:
    """A procedure's held-out results, by row."""

    outputs: Array
    predictions: Array

    def equals(self, other: "Tested") -> bool:
        """Whether both procedures came to the very same results, on every row."""
        pairs = (self.outputs, other.outputs), (self.predictions, other.predictions)
        return all(np.array_equal(*pair) for pair in pairs)


@dataclass(frozen=True, eq=False)
class JackknifeScores:
    overall: float
    jackknife: Array  # by the block that is left out


class Judge:
    def __init__(self, problem: Problem, confidence: float) -> None:
        """Its intervals hold for the final model on new rows."""
        self.problem, self.objective = problem, problem.scoring.objective
        self._confidence = confidence
        folds, splitter = problem.folds, splitter_of(problem.dataset)
        self._rows = folds.rows_of(folds.tested)
        sizes = [len(folds.split(fold)[1]) for fold in folds.tested]
        self._fold_of = np.repeat(folds.tested, sizes)
        self._blocks = splitter.blocks(self._rows, _BLOCKS, problem.seed)
        # A test file scores the very model that is saved, so only its rows' noise counts.
        usual = 1 if folds.test else WIDENING
        self._widening = WIDENING_UNDER_TIME if splitter.is_ordered else usual

    def overall(self, tested: Tested, scoring: Scoring | None = None) -> float:
        return self._score(tested, np.full(len(self._rows), True), scoring or self.problem.scoring)

    def _score(self, tested: Tested, is_kept: Array, scoring: Scoring) -> float:
        """A ranking is judged fold by fold, since two models' probabilities differ in scale."""
        parts = [is_kept]
        if scoring.objective.needs == "scores":
            parts = [is_kept & (self._fold_of == fold) for fold in self.problem.folds.tested]
        scores = [
            scoring.score(rows, tested.outputs[rows], tested.predictions[rows])
            for part in parts
            if len(rows := self._rows[part])
        ]
        defined = list(filter(math.isfinite, scores))
        return sum(defined) / len(defined) if defined else math.nan

    def scores(self, tested: Tested) -> JackknifeScores:
        jackknife = [
            self._score(tested, self._blocks != block, self.problem.scoring)
            for block in np.unique(self._blocks)
        ]
        return JackknifeScores(self.overall(tested), np.array(jackknife))

    def score(self, scores: JackknifeScores) -> Estimate:
        """Its interval ends at the perfect score."""
        found, best = self._estimate(scores.overall, scores.jackknife, 0), self.objective.best
        if best is None or found.low is None or found.high is None:
            return found
        if self.objective.lower:
            return found.but(low=max(found.low, best))
        return found.but(high=min(found.high, best))

    def gain(self, before: JackknifeScores, after: JackknifeScores) -> Estimate:
        """Even two steps that agree on every row here could differ on a row in so many."""
        value = float(gain(self.objective, before.overall, after.overall))
        jackknife = gain(self.objective, before.jackknife, after.jackknife)
        return self._estimate(value, jackknife, self.objective.unit / len(self._rows))

    def error_of_rows(self, before: JackknifeScores, after: JackknifeScores) -> float:
        """A gain's standard error, before any widening."""
        return jackknife_error(gain(self.objective, before.jackknife, after.jackknife))

    def _estimate(self, value: float, jackknife: Array, least_error: float) -> Estimate:
        error = math.hypot(self._widening * jackknife_error(jackknife), least_error)
        return t_interval(value, error, len(jackknife) - 1, self._confidence)


def gain(objective: Objective, before: Array | float, after: Array | float) -> Array:
    perfect = (objective.best or 0) if objective.gain == "relative" else None
    return plain_gain(before, after, objective.lower, perfect)
