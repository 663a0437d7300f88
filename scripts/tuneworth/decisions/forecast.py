"""Forecast what a search ten times as long would add to a decision, from its trials so far."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.decisions.objective import COST, Objective
from tuneworth.decisions.selection import TrialResult, best_candidate
from tuneworth.decisions.settings import CONSTANT, Learner
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.forecast import GainForecast, forecast_gain
from tuneworth.stats.stopping import FEWEST_TRIALS

_MORE_PER_TRIAL = 9  # This makes a search ten times as long.


@dataclass(frozen=True)
class SearchForecast:
    trials: list[TrialResult]  # These are in the order in which they were run.
    learners: Iterable[Learner]
    objective: Objective

    def more_tuning(self, algorithm: str | None = None) -> Estimate | None:
        """Return the gain to expect for one algorithm or for all, or None with too few trials."""
        scores = self._scores(algorithm)
        gain = self._over_all_algorithms() if algorithm is None else _ten_times_as_long(scores)
        if gain is None:
            return None
        value, low, high = np.array(gain) / self._unit(float(np.nanmax(scores)))
        return Estimate(value=value, low=low, high=high)

    def _over_all_algorithms(self) -> GainForecast | None:
        """Return the gain of whichever algorithm promises most beyond the best score of all."""
        tunable = [learner.name for learner in self.learners if learner.space]
        gains = []
        for scores in map(self._scores, tunable):
            if own := _ten_times_as_long(scores):
                behind = float(np.nanmax(self._scores(None)) - np.nanmax(scores))
                gains.append(own._replace(value=own.value - behind, high=own.high - behind))
        gains += self._of_unexplored_algorithms(len(tunable) - len(gains), len(tunable))
        if not gains:
            return None
        promising = max(gains, key=lambda gain: gain.value)
        return promising._replace(high=max(gain.high for gain in gains))

    def _of_unexplored_algorithms(self, unexplored: int, tunable: int) -> list[GainForecast]:
        """Return two forecasts for the algorithms with under two scores, which may yet be best.

        One gives them their share of the longer search. That fails if one algorithm's plateau
        fills the best scores, so the other takes each as a trial in a search among the algorithms.
        """
        scores = self._scores(None)
        more_trials = math.ceil(_MORE_PER_TRIAL * len(scores) * unexplored / max(tunable, 1))
        names = dict.fromkeys(trial.algorithm for trial in self._configurations(None))
        bests = [np.fmax.reduce(self._scores(name)) for name in names]
        forecasts = forecast_gain(scores, more_trials), forecast_gain(bests, unexplored)
        return list(filter(None, forecasts))

    def untuned_algorithms(self) -> list[str]:
        """Return the algorithms that have a space, but have had no tuned trial."""
        tried = {
            trial.algorithm
            for trial in self.trials
            if not trial.record.timed_out_at and not (trial.spec.number == 0 and trial.succeeded)
        }
        return [
            learner.name for learner in self.learners if learner.space and learner.name not in tried
        ]

    def has_enough_trials(self, algorithm: str | None = None) -> bool:
        """Return whether the trials are enough to conclude that more would add little."""
        return sum(trial.succeeded for trial in self._configurations(algorithm)) >= FEWEST_TRIALS

    def is_finished(self, min_gain: float, algorithm: str | None = None) -> bool:
        """Return whether a longer search would add less than the minimum useful gain."""
        if not self.has_enough_trials(algorithm) or (more := self.more_tuning(algorithm)) is None:
            return False
        best = np.nanmax(self._scores(algorithm))
        return bool(more.value < min_gain * (abs(best) if self.objective.name == COST else 1))

    def _configurations(self, algorithm: str | None) -> list[TrialResult]:
        return [
            trial
            for trial in self.trials
            if trial.algorithm != CONSTANT and algorithm in (None, trial.algorithm)
            if not trial.spec.is_ablation
        ]

    def _scores(self, algorithm: str | None) -> list[float]:
        """Return the validation scores, with NaN for a trial that was pruned or failed."""
        return [self._score_of[trial] for trial in self._configurations(algorithm)]

    @cached_property
    def _score_of(self) -> dict[TrialResult, float]:
        best = {trial: best_candidate([trial]) for trial in self._configurations(None)}
        return {
            trial: candidate.validation_score() if candidate else math.nan
            for trial, candidate in best.items()
        }

    def _unit(self, best_score: float) -> float:
        """Return what a difference of scores is divided by, to give a gain."""
        if self.objective.gain != "relative":
            return 1
        perfect = (self.objective.best or 0) * (-1 if self.objective.lower else 1)
        return max(abs(perfect - best_score), 1e-12)


def _ten_times_as_long(scores: list[float]) -> GainForecast | None:
    return forecast_gain(scores, _MORE_PER_TRIAL * len(scores))
