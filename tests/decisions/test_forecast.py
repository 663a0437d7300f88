"""A decision's forecast follows its own trials, and the algorithms that it had no time for."""

import numpy as np
import pytest

from decision_runs import decide_quickly, linear, words_of
from tuneworth.core.status import OK
from tuneworth.decisions.catalog import built_in_learners
from tuneworth.decisions.forecast import SearchForecast
from tuneworth.decisions.objective import our_objective
from tuneworth.decisions.records import CVConfig, DecisionTrialRecord, TrialSpec, ValidationScores
from tuneworth.decisions.selection import TrialResult

LEARNERS = built_in_learners("regression")


def trials_of(algorithm, scores):
    def record(number, score):
        spec = TrialSpec(design=CVConfig(rows=100, folds=2), number=number, params={})
        scored = [ValidationScores(merits=[score] * 2)]
        return DecisionTrialRecord(status=OK, request=spec, started=0, validations=scored)

    return [TrialResult(algorithm, record(*numbered)) for numbered in enumerate(scores)]


def more_tuning(trials, algorithms, metric="r2"):
    learners = [LEARNERS[name] for name in algorithms]
    return SearchForecast(trials, learners, our_objective(metric)).more_tuning().value


def test_a_search_that_still_improves_has_more_left_than_one_on_a_plateau():
    rising, flat = np.linspace(0.5, 0.8, 20), 0.8 - np.arange(20) / 1e5
    assert more_tuning(trials_of("SVM", rising), ["SVM"]) > 0.01
    assert more_tuning(trials_of("SVM", flat), ["SVM"]) < 0.001


def test_an_algorithm_that_got_no_time_adds_to_the_forecast():
    trials = trials_of("SVM", 0.8 - np.arange(20) / 1e5) + trials_of("Linear", [0.6, 0.6])
    forecasts = [
        more_tuning(trials, ["SVM", "Linear", *others])
        for others in ([], ["MLP"], ["MLP", "LightGBM"])
    ]
    assert forecasts[0] < forecasts[1] < forecasts[2]


def test_for_an_error_the_forecast_is_a_share_of_it():
    errors = np.linspace(-3, -2, 20)
    small, large = (
        more_tuning(trials_of("SVM", unit * errors), ["SVM"], "mae") for unit in (1, 1e4)
    )
    assert small == pytest.approx(large) and 0.01 < small < 1


@pytest.mark.slow
def test_a_few_trials_never_say_stop_and_without_minutes_a_settled_search_ends():
    few = words_of(decide_quickly(linear(), trials=3))
    assert "Give it more trials" in few and "From so few trials, that is a rough guess" in few
    answer = decide_quickly(linear(), trials=None, algorithms=["Linear", "SVM"])
    assert "Stop here" in answer.text
    # Given all of its time, the search would go on to many hundreds of configurations.
    assert sum(result.configurations for result in answer._result.decision.algorithms) < 60


def test_the_progress_of_an_algorithm_that_is_far_behind_adds_nothing():
    leader = trials_of("SVM", 0.8 - np.arange(20) / 1e5)
    behind = trials_of("Linear", np.linspace(0.1, 0.4, 20))
    assert more_tuning(behind + leader, ["SVM", "Linear"]) == more_tuning(leader, ["SVM"])
