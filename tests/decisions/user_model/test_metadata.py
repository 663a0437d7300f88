"""Weights and groups reach the user's model at any depth."""

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import VotingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from decision_runs import X_and_y, decide_quickly, features, linear, scores_of, words_of

pytestmark = pytest.mark.slow


def opposite_slopes():
    """The heavy rows have the opposite slope, so a fit without the weights does worse than none."""
    X, rng = features(300, 2)
    weights = rng.choice([1.0, 30.0], 300, p=[0.7, 0.3])
    return X, np.where(weights > 1, 2, -2) * X["x0"] + rng.normal(size=300) / 3, weights


@pytest.mark.parametrize(
    "model",
    [
        TransformedTargetRegressor(Ridge(), transformer=StandardScaler()),
        TransformedTargetRegressor(make_pipeline(StandardScaler(), Ridge())),
        GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {"ridge__alpha": [1, 2]}, cv=2),
        VotingRegressor([("a", make_pipeline(StandardScaler(), Ridge())), ("b", Ridge())]),
    ],
    ids=lambda model: type(model).__name__,
)
def test_the_weights_reach_the_estimator_inside_a_wrapper(model):
    X, y, weights = opposite_slopes()
    answer = decide_quickly(X.assign(y=y, w=weights), baseline=model, weight="w")
    plain = Ridge().fit(X, y, sample_weight=weights)
    assert "Keep your " in answer.text and "cannot take them" not in words_of(answer)
    assert answer.model.predict(X) == pytest.approx(plain.predict(X), abs=0.02)


def test_a_search_that_splits_by_group_gets_the_groups():
    X, y = X_and_y(linear())
    groups, model = (
        np.arange(300) // 5,
        GridSearchCV(Ridge(), {"alpha": [1, 300]}, cv=GroupKFold(2)),
    )
    answer = decide_quickly(X, y, baseline=model, groups=groups, cv=GroupKFold(3))
    folds = {"cv": GroupKFold(3), "groups": groups, "params": {"groups": groups}}
    assert scores_of(answer)["baseline"] == pytest.approx(
        cross_val_score(model, X, y, **folds).mean()
    )
    with pytest.raises(ValueError, match="Name the groups"):
        decide_quickly(X, y, baseline=model)
