"""Work out when training must stop, so that the answer and its model come within the budget."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tuneworth.decisions.costs import seconds_of_one_fit
from tuneworth.decisions.problem import CVProblem, effective_columns
from tuneworth.decisions.selection import ModelSelector, SelectedModel
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.train.history import TrialHistory
from tuneworth.decisions.train.importance import importance_splits

# These four are shares of the budget.
_AIM = 0.97  # The answer is due after this share.
_LEAST_TRAINING = 0.25  # If start-up or the final fit would leave less, the answer comes late.
_LONGEST_TRIAL = 0.2
_LONGEST_FINAL_FIT = 0.15
_SHORTEST_FIT_LIMIT = 2.0  # This is in seconds.
_SLOWEST_MACHINE = 4  # A machine may be this many times slower than costs.py assumes.
# The work after training is estimated in multiples of the time that a worker took for its
# imports, which follows the machine's speed and its load.
_ANALYSIS, _MODEL, _PAGE = 0.1, 0.2, 0.8
_FOR_EACH_NUMBER, _FOR_EACH_COLUMN = 1e-5, 0.001
_SCORES = 1000  # The intervals take about this many calls of the metric.


@dataclass
class Clock:
    history: TrialHistory
    learners: list[Learner]
    seconds: float  # This is the budget.
    started: float  # The budget counts from this time.
    cores: int
    import_seconds: float  # A worker took this long to import its libraries.
    draws_page: bool = True
    now: Callable[[], float] = time.time
    stop_by: float = math.inf  # If other trials are to follow, these stop at this time.

    def __post_init__(self) -> None:
        self._training_began = self.now()
        self._reserve, self._reserve_holds_until = 0.0, -math.inf

    @property
    def problem(self) -> CVProblem:
        return self.history.problem

    @property
    def longest_trial(self) -> float:
        """The CPU seconds that one trial may take."""
        return _LONGEST_TRIAL * self.seconds * self.cores

    @property
    def fit_limit(self) -> float:
        """The seconds for one fold, such that no trial and no final fit takes the whole budget."""
        of_trial = 1.4 * self.longest_trial / len(self.problem.folds.in_order_of_fitting)
        of_final_fit = _LONGEST_FINAL_FIT * self.seconds / self._final_fit_ratio
        # In any case, the boosters by which the rows and folds were chosen must be able to finish.
        classes = len(self.problem.dataset.labels)
        usual = seconds_of_one_fit(self.problem.config, self._columns, classes)
        shortest = max(_SHORTEST_FIT_LIMIT, _SLOWEST_MACHINE * usual)
        return round(max(min(of_trial, of_final_fit), shortest), 1)

    def cpu_seconds_left(self) -> float:
        return (self._planned_stop() - self.now()) * self.cores

    def spent_share(self) -> float:
        return (self.now() - self._training_began) / (self._planned_stop() - self._training_began)

    def until_stop(self) -> float:
        """Return the seconds of training left. It never stops before there is an answer to give."""
        can_answer = self.history.can_answer(self.learners)
        return self._planned_stop() - self.now() if can_answer else math.inf

    def until_answer(self) -> float:
        end = max(self._planned_stop() + self._reserve, self.started + _AIM * self.seconds)
        return max(end - self.now(), 0)

    def _planned_stop(self) -> float:
        if self.stop_by < math.inf:
            return self.stop_by
        # The estimate builds an ensemble of the trials so far, which is too slow for every call.
        if (began := self.now()) > self._reserve_holds_until:
            self._reserve = self._seconds_after_training()
            self._reserve_holds_until = self.now() + max(1, 30 * (self.now() - began))
        earliest = self._training_began + _LEAST_TRAINING * self.seconds
        return max(self.started + _AIM * self.seconds - self._reserve, earliest)

    def _seconds_after_training(self) -> float:
        dataset = self.problem.dataset
        analysis = _ANALYSIS + _FOR_EACH_NUMBER * len(dataset.y) * (len(dataset.labels) + 3)
        model = _MODEL + _FOR_EACH_COLUMN * len(dataset.columns)
        overhead = (analysis + model + (_PAGE if self.draws_page else 0)) * self.import_seconds
        return overhead + self._scoring_seconds + self._final_fit_seconds()

    def _final_fit_seconds(self) -> float:
        """Estimate the time for fitting the ensemble, and for the permutation importances."""
        problem, trials, ratio = self.problem, self.history.finished, self._final_fit_ratio
        ensemble = SelectedModel(ModelSelector(problem).ensemble_weights(trials))
        rows = ensemble.affordable_rows(problem, self.seconds)
        fits = (fit for trial in trials for fit in trial.record.fits)
        features = max((fit.feature_seconds for fit in fits), default=0)
        importance_rows = sum(len(train) for train, _ in importance_splits(problem))
        growth = importance_rows / problem.folds.mean_training_rows
        # The importances fit each member again, and every worker learns their features.
        importances = growth * sum(member.seconds_to_fit(1) for member in ensemble.weights)
        shared = ensemble.seconds_to_fit(problem, rows, self.cores) + importances / self.cores
        return shared + features * (ratio + growth)

    @cached_property
    def _columns(self) -> int:
        return effective_columns(self.problem.dataset)

    @cached_property
    def _scoring_seconds(self) -> float:
        """Estimate the time that the analysis will spend in the metric, which may be slow."""
        problem = self.problem
        rows, width = problem.folds.rows_of(problem.folds.tested), len(problem.dataset.labels) or 1
        output = np.random.default_rng(0).dirichlet(np.ones(width), len(rows))
        began = time.process_time()
        for _ in range(3):
            problem.scoring.validation_score(rows, output)
        calls = _SCORES * (3 if problem.postprocessor.step else 1)
        return (time.process_time() - began) / 3 * calls

    @property
    def _final_fit_ratio(self) -> float:
        return self.problem.table_rows / self.problem.folds.mean_training_rows
