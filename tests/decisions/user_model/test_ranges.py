"""Our ranges follow the data, and a bound of the user's is reported."""

import numpy as np
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from decision_problems import ridge, space_of
from decision_runs import decide_quickly, features, linear, scores_of, words_of
from tuneworth.decisions.user_model.ranges import grown_space

pytestmark = pytest.mark.slow


def test_an_svr_is_tuned_in_the_units_of_its_target():
    X, rng = features(300, 2)
    y = 200_000 + 60_000 * (X["x0"] + np.sin(2 * X["x1"]) + rng.normal(size=300) / 4)
    answer = decide_quickly(X, y, baseline=make_pipeline(StandardScaler(), SVR()), trials=12, cv=3)
    by_hand = cross_val_score(make_pipeline(StandardScaler(), SVR(C=1e5)), X, y, cv=3).mean()
    assert scores_of(answer)["baseline_tuned"] > by_hand - 0.02
    assert ", with the tuned settings" in words_of(answer)
    assert "its settings do not suit this table" in words_of(answer)


def test_our_range_grows_only_where_the_best_value_is_at_its_bound():
    learner = space_of(ridge(1))
    low, high = learner.space["ridge__alpha"].floats
    for best, expected in [(high, [low, 10 * high]), (low, [low / 10, high]), (1, [low, high])]:
        grown = grown_space(learner, {"ridge__alpha": best})["ridge__alpha"].floats
        assert grown == pytest.approx(expected)
    given = space_of(ridge(1), ridge__alpha={"float": [1, 9], "log": True})
    assert grown_space(given, {"ridge__alpha": 9}) == given.space


def test_a_best_value_at_the_users_own_bound_is_reported():
    space = {"ridge__alpha": [300, 1000, 3000]}
    answer = decide_quickly(linear(), baseline=ridge(5000), space=space, trials=4)
    assert "ridge__alpha=300 (your range is 300 to 3000)" in words_of(answer)
