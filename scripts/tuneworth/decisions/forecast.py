"""Forecast what a search ten times as long would add to a decision, from its trials so far."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from tuneworth.decisions.objective import COST, Objective
from tuneworth.decisions.selection import TrialResult, best_candidate
from tuneworth.decisions.settings import CONSTANT, Learner
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.forecast import GainForecast, forecast_gain
from tuneworth.stats.stopping import FEWEST_TRIALS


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
        """Return the gain of the most promising algorithm, plus that of those without a forecast.

        An algorithm's own gain counts only beyond the best score of all. One with under two scores
        may yet be the best, so it counts as one more trial in a search among the algorithms.
        """
        names = dict.fromkeys(trial.algorithm for trial in self._configurations(None))
        scores = {name: self._scores(name) for name in names}
        bests = {name: float(np.fmax.reduce(values)) for name, values in scores.items()}
        forecasts = {name: gain for name in names if (gain := _ten_times_as_long(scores[name]))}
        unknown = sum(
            bool(learner.space) and learner.name not in forecasts for learner in self.learners
        )
        among = forecast_gain(list(bests.values()), unknown)
        if not forecasts:
            return among
        behind = {name: np.nanmax(list(bests.values())) - bests[name] for name in forecasts}
        promising = max(forecasts, key=lambda name: forecasts[name].value - behind[name])
        value = max(forecasts[promising].value - behind[promising], 0)
        high = max(0, *(forecasts[name].high - behind[name] for name in forecasts))
        return GainForecast(*np.add((value, forecasts[promising].low, high), among or 0))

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
        best = (best_candidate([trial]) for trial in self._configurations(algorithm))
        return [candidate.validation_score() if candidate else math.nan for candidate in best]

    def _unit(self, best_score: float) -> float:
        """Return what a difference of scores is divided by, to give a gain."""
        if self.objective.gain != "relative":
            return 1
        perfect = (self.objective.best or 0) * (-1 if self.objective.lower else 1)
        return max(abs(perfect - best_score), 1e-12)


def _ten_times_as_long(scores: list[float]) -> GainForecast | None:
    return forecast_gain(scores, 9 * len(scores))
