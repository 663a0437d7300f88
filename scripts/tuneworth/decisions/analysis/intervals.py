"""Scores and gains, with intervals over the rows (after Bayle et al. 2020).

The variance is a jackknife's that leaves out one block of rows at a time. That serves any metric,
keeps the steps paired, and keeps groups whole. Under `time` a block is a stretch of time.
"""

import math
from collections.abc import Sequence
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
WIDENING = 1.6
# Under `time` it also has far more rows than the tested ones had, and meets a future that drifts.
WIDENING_UNDER_TIME = 2.0


@dataclass(frozen=True, eq=False)
class Tested:
    """A procedure's held-out results, by repeat and row."""

    outputs: Array
    predictions: Array

    def equals(self, other: "Tested") -> bool:
        """Whether both procedures came to the very same results, on every row."""
        pairs = (self.outputs, other.outputs), (self.predictions, other.predictions)
        return all(np.array_equal(*pair) for pair in pairs)


@dataclass(frozen=True, eq=False)
class JackknifeScores:
    overall: float
    jackknife: Array  # by repeat, and by the block that is left out


class Judge:
    def __init__(self, problem: Problem, confidence: float) -> None:
        """Its intervals hold for the final model on new rows."""
        self.problem, self.objective = problem, problem.scoring.objective
        self._confidence = confidence
        self._rows = problem.folds(0).tested_rows
        splitter = splitter_of(problem.dataset)
        self._widening = WIDENING_UNDER_TIME if splitter.is_ordered else WIDENING
        blocks = splitter.blocks(self._rows, _BLOCKS, problem.seed)
        self._kept = [self._rows[blocks != block] for block in np.unique(blocks)]

    def overall(self, tested: Tested, scoring: Scoring | None = None) -> float:
        rows = self._rows
        return self._score(
            tested, range(len(tested.outputs)), rows, scoring or self.problem.scoring
        )

    def _score(
        self, tested: Tested, repeats: Sequence[int], rows: Array, scoring: Scoring
    ) -> float:
        """A ranking is judged fold by fold, since two models' probabilities differ in scale."""
        if scoring.objective.needs != "scores":
            at = np.repeat(repeats, len(rows)), np.tile(rows, len(repeats))
            return scoring.score(at[1], tested.outputs[at], tested.predictions[at])
        scores = [
            scoring.score(own, tested.outputs[repeat, own], tested.predictions[repeat, own])
            for repeat in repeats
            for fold in self.problem.folds(repeat).tested
            if len(own := rows[self.problem.folds(repeat).of_row[rows] == fold])
        ]
        defined = list(filter(math.isfinite, scores))
        return sum(defined) / len(defined) if defined else math.nan

    def scores(self, tested: Tested) -> JackknifeScores:
        jackknife = [
            [self._score(tested, [repeat], kept, self.problem.scoring) for kept in self._kept]
            for repeat in range(len(tested.outputs))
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

    def _estimate(self, value: float, jackknife: Array, least_error: float) -> Estimate:
        """Repeats steady the value, but reuse the same rows, and so do not narrow its interval."""
        error = math.hypot(self._widening * jackknife_error(jackknife), least_error)
        return t_interval(value, error, len(self._kept) - 1, self._confidence)


def gain(objective: Objective, before: Array | float, after: Array | float) -> Array:
    perfect = (objective.best or 0) if objective.gain == "relative" else None
    return plain_gain(before, after, objective.lower, perfect)
