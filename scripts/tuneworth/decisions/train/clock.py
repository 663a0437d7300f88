"""The budget: when training must stop, so that the answer, its model and its page come in time."""

import math
import time
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from tuneworth.decisions.choices import Chooser
from tuneworth.decisions.costs import FINAL_FIT_SHARE, final_fit_threads, seconds_of_test_fit
from tuneworth.decisions.problem import Problem
from tuneworth.decisions.records import FINAL
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.train.history import History

# Shares of the budget.
_AIM = 0.97
_LEAST_TRAINING = 0.25  # where start-up or the final fit would leave less, the answer comes late
_LONGEST_TRIAL = 0.2
_LONGEST_FINAL_FIT = 0.15
_SHORTEST_FIT_LIMIT = 2.0  # seconds
_SLOWEST_MACHINE = 4  # times the estimates in costs.py

# What follows training, in multiples of the time that this job took to import its libraries. That
# follows the machine's speed and its load.
_GATHER, _PAGE, _MODEL = 1.2, 1.6, 1.1
_SCORES = 1000  # that the intervals take
_FOR_EACH_NUMBER, _FOR_EACH_COLUMN = 1e-5, 0.01


@dataclass
class Clock:
    history: History
    learners: list[Learner]
    seconds: float
    started: float  # when the command did
    cores: int
    import_seconds: float
    _training_began: float = field(default_factory=time.time)
    _reserve: tuple[float, float] = (0, 0)  # seconds, and until when that estimate holds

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
        fits = self.problem.folds(0).needed_fits(self.history.folds(0))
        of_trial = 1.4 * self.longest_trial / len(fits)
        of_final_fit = _LONGEST_FINAL_FIT * self.seconds / self._final_fit_ratio
        # Whatever else, the boosters that the design was sized for must be able to finish.
        dataset = self.problem.dataset
        usual = seconds_of_test_fit(self.problem.design, len(dataset.columns), len(dataset.labels))
        return max(min(of_trial, of_final_fit), _SHORTEST_FIT_LIMIT, _SLOWEST_MACHINE * usual)

    def left(self) -> float:
        """CPU seconds."""
        return (self._planned_stop() - time.time()) * self.cores

    def spent_share(self) -> float:
        return (time.time() - self._training_began) / (self._planned_stop() - self._training_began)

    def stop_at(self) -> float:
        """Never before there is an answer to give."""
        return self._planned_stop() if self.history.can_answer(self.learners) else math.inf

    def _planned_stop(self) -> float:
        if time.time() > self._reserve[1]:
            began = time.time()
            seconds = self._seconds_after_training()
            self._reserve = seconds, time.time() + max(1, 30 * (time.time() - began))
        earliest = self._training_began + _LEAST_TRAINING * self.seconds
        return max(self.started + _AIM * self.seconds - self._reserve[0], earliest)

    def _seconds_after_training(self) -> float:
        dataset = self.problem.dataset
        repeats = len({one.request.repeat for one in self.history.finished})
        numbers = repeats * len(dataset.y) * (len(dataset.labels) + 3)
        gather = (_GATHER + _FOR_EACH_NUMBER * numbers) * self.import_seconds
        model = (_MODEL + _FOR_EACH_COLUMN * len(dataset.columns)) * self.import_seconds
        page = _PAGE * self.import_seconds
        threads = final_fit_threads(self.problem.table_rows * len(dataset.columns), self.cores)
        blend = Chooser(self.problem, 0, FINAL).blend(self.history.of(0))
        fits = (
            [one.seconds_to_fit(self._final_fit_ratio) for one in blend.weights] if blend else [0]
        )
        model += min(max(sum(fits) / threads, *fits), FINAL_FIT_SHARE * self.seconds)
        gather += repeats * self._scoring_seconds
        return gather + (max(model, page) if threads < self.cores else model + page)

    @cached_property
    def _scoring_seconds(self) -> float:
        """For one repeat's analysis. A scikit-learn scorer is many times slower than ours."""
        scoring, rows = self.problem.scoring, self.problem.folds(0).tested_rows
        output = np.random.default_rng(0).dirichlet(
            np.ones(len(self.problem.dataset.labels) or 1), len(rows)
        )
        began = time.process_time()
        for _ in range(3):
            scoring.score(rows, output, scoring.predictions(output))
        return (time.process_time() - began) / 3 * _SCORES * (3 if scoring.fits_threshold else 1)

    @property
    def _final_fit_ratio(self) -> float:
        return self.problem.table_rows / self.problem.fitted_rows
