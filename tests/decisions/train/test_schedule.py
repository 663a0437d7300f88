"""The clock and the order of a timed run's trials, on a clock that the test sets."""

import math
from collections import Counter
from itertools import groupby
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVR

from tuneworth.core.status import OK
from tuneworth.decisions.inputs import DecisionInputs
from tuneworth.decisions.records import DecisionTrialRecord, FoldResult, ValidationScores
from tuneworth.decisions.selection import TrialResult
from tuneworth.decisions.train.clock import Clock
from tuneworth.decisions.train.history import TrialHistory
from tuneworth.decisions.train.schedule import TimedSchedule
from tuneworth.decisions.user_model.model import UserModel
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.preparation import prepare

NAME = "sklearn/diabetes"
SCORES = {"Constant": 0, "Linear": 0.5, "LightGBM": 0.6, "SVM": 0.4, "ExtraTrees": 0.1}
SPACE = {"C": {"float": [1, 9]}, "gamma": {"float": [1, 9]}}  # This is the user's model's.


class TimedRun:
    """A run on one core, whose trials train nothing and take the seconds that a test gives."""

    def __init__(self, seconds, costs=None, late_by=0, **decide):
        settings = {"decide": {"datasets": [NAME], "algorithms": list(SCORES)} | decide}
        plan = make_plan(settings, [Path("unread.yaml")]).decide
        learners = [trials.learner for trials in plan.algorithms[NAME]]
        inputs = DecisionInputs(NAME, prepare(plan.datasets[NAME])[0], plan.settings, [], "target")
        self.problem = inputs.problem(inputs.whole_table)
        self.time, self.costs = late_by, costs or {}
        self.history = TrialHistory(self.problem, [])
        self.learners = [
            learner.but(space=SPACE, user_model=UserModel(SVR()))
            if learner.name == "Baseline"
            else learner
            for learner in learners
        ]
        self.clock = Clock(self.history, self.learners, seconds, 0, 1, 1, now=lambda: self.time)

    def run(self):
        for request in TimedSchedule(self.history, self.learners, self.clock).requests():
            if self.clock.until_stop() <= 0:
                break
            self.finish(request.learner, request.spec)
        return self.history.finished

    def finish(self, learner, request):
        seconds, folds = self.costs.get(learner.name, 1), self.problem.folds
        fits = [
            FoldResult(fold=n, outputs=[self.guess(n)], seconds=seconds / 5) for n in folds.tested
        ]
        validations = [ValidationScores(merits=[SCORES.get(learner.name, 0.3)] * 5)] * (
            not request.half_rows
        )
        trial = DecisionTrialRecord(
            status=OK, request=request, started=self.time, seconds=seconds, fits=fits
        )
        self.history.finished.append(TrialResult(learner.name, trial.but(validations=validations)))
        self.time += seconds

    def guess(self, fold):
        return self.problem.encode_output(np.full(len(self.problem.folds.rows_of([fold])), 150.0))

    def stage(self, trial):
        (learner,) = (one for one in self.learners if one.name == trial.algorithm)
        if trial.spec.number > len(learner.portfolio):
            return "search"
        return "half" if trial.spec.half_rows else "portfolio" if trial.spec.number else "default"


def test_defaults_come_first_and_most_of_the_search_goes_to_the_best_algorithms():
    run = TimedRun(120)
    trials = run.run()
    stages = [stage for stage, _ in groupby(map(run.stage, trials))]
    assert stages == ["default", "half", "portfolio", "search"]
    assert {one.algorithm for one in trials if one.spec.half_rows} == {"LightGBM"}
    searched = Counter(one.algorithm for one in trials if run.stage(one) == "search")
    assert [name for name, _ in searched.most_common()] == [
        "LightGBM",
        "Linear",
        "SVM",
        "ExtraTrees",
    ]
    assert searched["LightGBM"] > searched.total() / 2


@pytest.mark.parametrize("seconds", [15, 60])
def test_training_uses_the_budget_and_leaves_time_for_the_answer(seconds):
    run = TimedRun(seconds, costs=dict.fromkeys(SCORES, 0.5))
    run.run()
    assert 0.75 * seconds < run.time < seconds - 1


def test_an_algorithm_that_would_take_a_fifth_of_the_budget_is_not_tuned():
    trials = TimedRun(60, costs={"LightGBM": 25}).run()
    assert {one.spec.number for one in trials if one.algorithm == "LightGBM"} == {0}


def test_a_late_start_still_gets_an_answer_and_a_quarter_of_the_budget():
    run = TimedRun(20, late_by=30)
    assert run.clock.until_stop() == math.inf
    run.run()
    assert run.time == 35 and run.history.can_answer(run.learners)


def test_tuning_the_users_model_gets_half_of_the_time_from_the_start():
    run = TimedRun(60, baseline={"class": "sklearn.svm.SVR"})
    own = [one.algorithm == "Baseline" for one in run.run()]
    assert 0.4 < np.mean(own[:20]) < 0.6 and 0.4 < np.mean(own) < 0.6
