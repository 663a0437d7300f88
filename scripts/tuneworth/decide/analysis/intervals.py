"""Scores and gains, with intervals over the rows (after Bayle et al. 2020).

The variance is a jackknife's that leaves out one block of rows at a time. That serves any metric,
keeps the steps paired, and keeps groups whole.
"""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from tuneworth.data.dataset import Array
from tuneworth.decide.problem import Problem
from tuneworth.decide.records import Estimate
from tuneworth.metrics.settings import METRICS

_BLOCKS = 50
# The rows' noise is not all: the final model is fitted anew, and its choice may be another.
WIDENING = 1.2
_LEAST_ERROR = 1e-12


@dataclass(frozen=True, eq=False)
class Tested:
    """A procedure's held-out results, by repeat and row."""

    outputs: Array
    predictions: Array


@dataclass(frozen=True, eq=False)
class Scores:
    overall: float  # of all repeats' rows together
    jackknife: Array  # by repeat, and by the block that is left out


class Judge:
    def __init__(self, problem: Problem, confidence: float) -> None:
        self.scoring, self.truth = problem.scoring, problem.dataset.y
        self._confidence = confidence
        groups = problem.dataset.split_by
        members = np.unique(problem.rows if groups is None else groups, return_inverse=True)[1]
        blocks = np.random.default_rng(problem.seed).permutation(members.max() + 1) % _BLOCKS
        self._kept = [np.flatnonzero(blocks[members] != block) for block in np.unique(blocks)]

    def overall(self, tested: Tested) -> float:
        truth = np.tile(self.truth, len(tested.outputs))
        return self.scoring.score(
            truth, np.vstack(list(tested.outputs)), tested.predictions.ravel()
        )

    def scores(self, tested: Tested) -> Scores:
        jackknife = [
            [self.scoring.score(self.truth[k], outputs[k], predictions[k]) for k in self._kept]
            for outputs, predictions in zip(tested.outputs, tested.predictions, strict=True)
        ]
        return Scores(self.overall(tested), np.array(jackknife))

    def score(self, scores: Scores) -> Estimate:
        return self._estimate(scores.overall, scores.jackknife, least_error=0)

    def gain(self, before: Scores, after: Scores) -> Estimate:
        """Even two steps that agree on every row here could differ on a row in so many."""
        metric = self.scoring.metric
        value = float(gain(metric, before.overall, after.overall))
        jackknife = gain(metric, before.jackknife, after.jackknife)
        return self._estimate(value, jackknife, least_error=1 / len(self.truth))

    def _estimate(self, value: float, jackknife: Array, least_error: float) -> Estimate:
        """Repeats steady the value, but reuse the same rows, and so do not narrow its interval."""
        degrees = len(self._kept) - 1
        variance = WIDENING**2 * degrees * jackknife.var(axis=1).mean() + least_error**2
        if not np.isfinite(variance):
            return Estimate(value=value)
        margin = float(stats.t.ppf((1 + self._confidence) / 2, degrees) * variance**0.5)
        return Estimate(value=value, low=value - margin, high=value + margin)


def gain(metric: str, before: Array | float, after: Array | float) -> Array:
    """A difference or, for an error, the share by which it falls."""
    kind = METRICS[metric].gain
    if kind in ("difference", "floored"):
        return np.asarray(after - before)
    old, new = (1 - before, 1 - after) if kind == "complement" else (before, after)
    return np.asarray((old - new) / np.maximum(old, _LEAST_ERROR))
