"""On a large table, promote the best trials on a sample to far more rows (successive halving)."""

from dataclasses import dataclass

from tuneworth.decisions.records import CVConfig
from tuneworth.decisions.selection import ModelSelector, TrialResult, library_defaults, ranked
from tuneworth.decisions.settings import BASELINE, CONSTANT, Learner
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.history import TrialHistory, TrialRequest
from tuneworth.decisions.train.schedule import ablation_requests
from tuneworth.decisions.train.trials import TrialRequests

_MOST_ROWS = 256_000  # More would narrow no interval that matters, and would slow the analysis.
_NEEDED_SHARE = 0.25  # The trials that a verdict needs may take this share of the time left.
_MORE_ROUNDS = 1.25  # A booster's time grows as this power of its rows.
_ROOM_FOR_A_FIT = 4  # A fold's time limit is at least this many times its estimate.
_SLOW_DEFAULT = 10  # A default this many times slower than a best tuned model is not promoted.


@dataclass(frozen=True)
class Promotion:
    search: TrialHistory  # These are the trials on the sample.
    learners: list[Learner]

    def affordable_config(self, cpu_seconds: float) -> CVConfig | None:
        """Return the most rows that the time allows, or None if that is not twice the sample."""
        sample, rows = self.search.problem.config, min(self.search.problem.table_rows, _MOST_ROWS)
        needed = self._needed()
        if not any(trial.spec.number for trial in needed):
            return None
        doublings = (sample.rows << step for step in range(10, 0, -1))
        for size in (rows, *(size for size in doublings if size < 0.7 * rows)):
            seconds = sum(_seconds(trial, size / sample.rows) for trial in needed)
            if size >= 2 * sample.rows and seconds <= _NEEDED_SHARE * cpu_seconds:
                return CVConfig(rows=size, folds=sample.folds, raced_from=sample.rows)
        return None

    def least_fit_limit(self, config: CVConfig) -> float:
        """Return a time limit within which the trials that the verdict needs will finish."""
        growth = config.rows / config.raced_from
        slowest = max((_seconds(trial, growth) for trial in self._needed()), default=0)
        return round(_ROOM_FOR_A_FIT * slowest / config.folds, 1)

    def requests(self, history: TrialHistory, clock: Clock) -> TrialRequests:
        trials = self.search.finished
        yield from filter(None, (self._promoted(trial, history) for trial in self._needed()))
        weights = ModelSelector(self.search.problem).ensemble_weights(trials)
        members = sorted(weights, key=lambda member: -weights[member])
        defaults = [candidate.trial for candidate in ranked(library_defaults(trials))[:2]]
        yield from self._if_affordable(defaults, history, clock)
        yield from ablation_requests(history, self.learners)
        others = [candidate.trial for candidate in (*members, *ranked(trials))]
        yield from self._if_affordable(others, history, clock)
        yield from ablation_requests(history, self.learners)

    def _needed(self) -> list[TrialResult]:
        """Return the trials that a verdict needs: the baselines, and the best tuned ones."""
        trials = self.search.finished
        given = [t for t in trials if t.is_default and t.algorithm in (CONSTANT, BASELINE)]
        tuned = [candidate.trial for candidate in ranked(trials) if candidate.trial.spec.number]
        limit = _SLOW_DEFAULT * min((trial.record.seconds for trial in tuned[:3]), default=0)
        defaults = [
            candidate.trial
            for candidate in ranked(library_defaults(trials))
            if candidate.trial.record.seconds <= limit and candidate.algorithm != CONSTANT
        ]
        if not defaults:
            return []
        own = [trial for trial in tuned if trial.algorithm == BASELINE]
        return list(dict.fromkeys([*given, defaults[0], *own[:1], *tuned[:1]]))

    def _if_affordable(
        self, trials: list[TrialResult], history: TrialHistory, clock: Clock
    ) -> TrialRequests:
        config = history.problem.config
        for trial in trials:
            seconds = _seconds(trial, config.rows / config.raced_from)
            has_room = seconds < min(clock.cpu_seconds_left(), config.folds * clock.fit_limit)
            if has_room and (request := self._promoted(trial, history)):
                yield request

    def _promoted(self, trial: TrialResult, history: TrialHistory) -> TrialRequest | None:
        """Return the request for this trial on more rows, unless it has been made already."""
        learner = next(learner for learner in self.learners if learner.name == trial.algorithm)
        request = TrialRequest(learner, trial.spec.but(design=history.problem.config))
        return None if history.has_begun(request) else request


def _seconds(trial: TrialResult, growth: float) -> float:
    return float(trial.record.seconds * growth ** (_MORE_ROUNDS if trial.record.rounds else 1))
