"""A scikit-learn search that is given as the baseline also gives the space."""

import pytest
from scipy.stats import loguniform
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV, cross_val_score

from decision_problems import inputs_of_a_call, ridge
from decision_runs import X_and_y, decide_quickly, linear, scores_of, words_of

pytestmark = pytest.mark.slow


def test_a_fitted_search_stands_for_its_best_parameters_and_the_answer_warns_of_their_bias():
    X, y = X_and_y(linear())
    space = {"ridge__alpha": loguniform(1, 1e5)}
    search = RandomizedSearchCV(ridge(1), space, n_iter=1, random_state=0).fit(X, y)
    answer = decide_quickly(X, y, baseline=search, cv=3, trials=6)
    expected = cross_val_score(search.best_estimator_, X, y, cv=3).mean()
    assert scores_of(answer)["baseline"] == pytest.approx(expected)
    assert "scores too high here. tuneworth.audit(search)" in words_of(answer)
    assert "model.best_estimator_.set_params(ridge__alpha=" in words_of(answer)
    learner = inputs_of_a_call(linear(), search).learners["Baseline"]
    assert {name: values.ends for name, values in learner.space.items()} == {
        "ridge__alpha": (1, 1e5)
    }


def test_an_unfitted_search_is_scored_as_a_whole_and_tuned_within_its_grid():
    X, y = X_and_y(linear())
    search = GridSearchCV(ridge(1), {"ridge__alpha": [100, 300, 1000]}, cv=2)
    answer = decide_quickly(X, y, baseline=search, cv=3, trials=4, min_gain=0.5)
    expected = cross_val_score(search, X, y, cv=3).mean()
    assert scores_of(answer)[["baseline", "baseline_tuned"]].tolist() == pytest.approx(
        [expected] * 2
    )
    assert answer.model.predict(X) == pytest.approx(search.fit(X, y).predict(X))
    assert "tuneworth.audit(search)" in words_of(answer)
