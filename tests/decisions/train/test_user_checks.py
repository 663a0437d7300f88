"""A model that the metric cannot score is refused with the cause."""

import numpy as np
import pytest
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression, Ridge

from decision_runs import decide_quickly, features, yes_or_no

pytestmark = pytest.mark.slow


def test_negative_predictions_under_a_logarithmic_error_are_named():
    X, rng = features(200)
    y = np.exp(3 + X["x0"] + rng.normal(size=200) / 3)
    with pytest.raises(ValueError, match=r"predicts negative values.*TransformedTargetRegressor"):
        decide_quickly(X, y, metric="neg_root_mean_squared_log_error", baseline=Ridge())


def test_hard_voting_under_a_ranking_metric_is_refused_with_the_remedy():
    model = VotingClassifier([("a", LogisticRegression()), ("b", LogisticRegression(C=9))])
    with pytest.raises(ValueError, match="neither predict_proba nor decision_function"):
        decide_quickly(yes_or_no(), baseline=model)
