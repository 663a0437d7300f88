"""The budget: when training must stop, so that the answer, its model and its page come in time."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.decisions.choices import Choice, Chooser, ranked
from tuneworth.decisions.costs import seconds_of_test_fit
from tuneworth.decisions.problem import Problem, costed_columns
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.train.history import History
from tuneworth.decisions.train.importance import importance_splits

# Shares of the budget.
_AIM = 0.97
_LEAST_TRAINING = 0.25  # where start-up or the final fit would leave less, the answer comes late
_LONGEST_TRIAL = 0.2
_LONGEST_FINAL_FIT = 0.15
_SHORTEST_FIT_LIMIT = 2.0  # seconds
_SLOWEST_MACHINE = 4  # times the estimates in costs.py

# What follows training, in multiples of the time that a worker took to start. That follows the
# machine's speed and its load.
_ANALYSIS, _MODEL, _PAGE = 0.1, 0.2, 0.8
_SCORES = 1000  # that the intervals take
_FOR_EACH_NUMBER, _FOR_EACH_COLUMN = 1e-5, 0.001


@dataclass
class Clock:
    history: History
    learners: list[Learner]
    seconds: float
    started: float  # when the command did
    cores: int
    start_up_seconds: float  # of a worker
    now: Callable[[], float] = time.time
    stop_by: float = math.inf  # where other trials are to follow these

    def __post_init__(self) -> None:
        self._training_began = self.now()
        self._reserve, self._reserve_holds_until = 0.0, -math.inf

    @property
    def problem(self) -> Problem:
        return self.history.problem

    @property
    def longest_trial(self) -> float:
        """In CPU seconds."""
        return _LONGEST_TRIAL * self.seconds * self.cores

    @property
    def fit_limit(self) -> float:
        """So that no trial takes the whole budget, and no model is too slow to fit on all rows."""
        of_trial = 1.4 * self.longest_trial / len(self.problem.folds.in_order_of_fitting)
        of_final_fit = _LONGEST_FINAL_FIT * self.seconds / self._final_fit_ratio
        # Whatever else, the boosters that the design was sized for must be able to finish.
        dataset = self.problem.dataset
        usual = seconds_of_test_fit(self.problem.design, self._columns, len(dataset.labels))
        shortest = max(_SHORTEST_FIT_LIMIT, _SLOWEST_MACHINE * usual)
        return round(max(min(of_trial, of_final_fit), shortest), 1)

    def left(self) -> float:
        """CPU seconds."""
        return (self._planned_stop() - self.now()) * self.cores

    def spent_share(self) -> float:
        return (self.now() - self._training_began) / (self._planned_stop() - self._training_began)

    def until_stop(self) -> float:
        """Seconds. Training never stops before there is an answer to give."""
        can_answer = self.history.can_answer(self.learners)
        return self._planned_stop() - self.now() if can_answer else math.inf

    def until_answer(self) -> float:
        end = max(self._planned_stop() + self._reserve, self.started + _AIM * self.seconds)
        return max(end - self.now(), 0)

    def _planned_stop(self) -> float:
        if self.stop_by < math.inf:
            return self.stop_by
        # The estimate blends the trials so far, which is too slow to repeat at every turn.
        if (began := self.now()) > self._reserve_holds_until:
            self._reserve = self._seconds_after_training()
            self._reserve_holds_until = self.now() + max(1, 30 * (self.now() - began))
        earliest = self._training_began + _LEAST_TRAINING * self.seconds
        return max(self.started + _AIM * self.seconds - self._reserve, earliest)

    def _seconds_after_training(self) -> float:
        dataset = self.problem.dataset
        numbers = len(dataset.y) * (len(dataset.labels) + 3)
        analysis = _ANALYSIS + _FOR_EACH_NUMBER * numbers
        model = _MODEL + _FOR_EACH_COLUMN * len(dataset.columns)
        overhead = (analysis + model + _PAGE) * self.start_up_seconds
        return overhead + self._scoring_seconds + self._final_fit_seconds()

    def _final_fit_seconds(self) -> float:
        """Of the blend, which is the slowest step, and of the fits that rank the columns."""
        trials, ratio = self.history.finished, self._final_fit_ratio
        choice = Choice(Chooser(self.problem).blend_weights(trials))
        rows = choice.affordable_rows(self.problem, self.seconds)
        blend = choice.seconds_to_fit(self.problem, rows, self.cores)
        features = max((fit.feature_seconds for one in trials for fit in one.trial.fits), default=0)
        splits = importance_splits(self.problem)
        growth = sum(len(fitted) for fitted, _ in splits) / self.problem.folds.fitted_rows
        single = sum(one.seconds_to_fit(1) for one in ranked(trials)[:1])
        return blend + features * (ratio + growth) + single * growth

    @cached_property
    def _columns(self) -> int:
        return costed_columns(self.problem.dataset)

    @cached_property
    def _scoring_seconds(self) -> float:
        """For the analysis. A scikit-learn scorer is many times slower than ours."""
        scoring, rows = self.problem.scoring, self.problem.folds.rows_of(self.problem.folds.tested)
        output = np.random.default_rng(0).dirichlet(
            np.ones(len(self.problem.dataset.labels) or 1), len(rows)
        )
        began = time.process_time()
        for _ in range(3):
            scoring.score(rows, output, scoring.predictions(output))
        return (time.process_time() - began) / 3 * _SCORES * (3 if scoring.fits_threshold else 1)

    @property
    def _final_fit_ratio(self) -> float:
        return self.problem.table_rows / self.problem.folds.fitted_rows
