"""The budget: when training must stop, so that the answer, its model and its page come in time."""

import math
import time
from dataclasses import dataclass, field

from tuneworth.core.status import OK
from tuneworth.decide.choices import Candidate, Chooser
from tuneworth.decide.costs import final_fit_threads
from tuneworth.decide.problem import Problem
from tuneworth.decide.records import FINAL
from tuneworth.decide.settings import CONSTANT
from tuneworth.decide.train.history import History

# Shares of the budget.
_AIM = 0.97
_LEAST_TRAINING = 0.25  # where start-up or the final fit would leave less, the answer comes late
_LONGEST_TRIAL = 0.2
_LONGEST_FINAL_FIT = 0.15
_SHORTEST_FIT_LIMIT = 2.0  # seconds

# What follows training, in multiples of the time that this job took to import its libraries. That
# follows the machine's speed and its load.
_GATHER, _PAGE, _MODEL = 1.2, 1.6, 1.1
_FOR_EACH_NUMBER, _FOR_EACH_COLUMN = 1e-5, 0.01


@dataclass
class Clock:
    history: History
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
        folds = self.problem.design.folds
        of_trial = 1.4 * self.longest_trial / (folds * (folds + 1) / 2)
        of_final_fit = _LONGEST_FINAL_FIT * self.seconds / self._final_fit_ratio
        return max(min(of_trial, of_final_fit), _SHORTEST_FIT_LIMIT)

    def left(self) -> float:
        """CPU seconds."""
        return (self._planned_stop() - time.time()) * self.cores

    def spent_share(self) -> float:
        return (time.time() - self._training_began) / (self._planned_stop() - self._training_began)

    def stop_at(self) -> float:
        """Never before there is an answer to give."""
        fitted = {c.algorithm == CONSTANT for c in self.history.finished if c.trial.status == OK}
        return self._planned_stop() if len(fitted) == 2 else math.inf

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
        fits = [self._final_fit_seconds(one) for one in blend.weights] if blend else [0]
        model += max(sum(fits) / threads, *fits)
        return gather + (max(model, page) if threads < self.cores else model + page)

    def _final_fit_seconds(self, candidate: Candidate) -> float:
        """More rows also get more rounds of boosting."""
        tests = [fit for fit in candidate.trial.fits if len(fit.held_out) == 1]
        growth = math.pow(self._final_fit_ratio, 1.5 if tests[0].rounds else 1)
        return growth * sum(fit.seconds for fit in tests) / len(tests)

    @property
    def _final_fit_ratio(self) -> float:
        """The table's rows, over those of a test fit."""
        design = self.problem.design
        return self.problem.table_rows / (design.rows * (design.folds - 1) / design.folds)
