"""An ensemble gets the right weights, and stays within the target's range."""

import pickle

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from decision_runs import PlannedDecision, features
from tuneworth.decisions.costs import model_mb
from tuneworth.decisions.ensembling import ensemble_weights
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


def test_an_ensemble_weighs_independent_errors_by_their_precision():
    errors = np.random.default_rng(0).normal(size=(3, 20_000)) * np.array([[1], [3**0.5], [30]])
    assert ensemble_weights(errors) == pytest.approx([0.75, 0.25, 0], abs=0.03)
    assert ensemble_weights(errors[[0, 0]]).tolist() == [1, 0]


def errors_with_a_weak_member(contribution):
    """Return two models' errors, whose mean has this share less squared error than the first."""
    errors = np.linalg.qr(np.random.default_rng(0).normal(size=(100, 2)))[0].T
    return np.array(
        [errors[0], (1 - 2 * contribution) * errors[0] + 2 * contribution**0.5 * errors[1]]
    )


@pytest.mark.parametrize(
    ("contribution", "megabytes", "stays"),
    [(0.0005, 0, False), (0.005, 0, True), (0.005, 100, False), (0.02, 10_000, True)],
)
def test_a_member_stays_only_if_it_adds_enough_for_its_size(contribution, megabytes, stays):
    errors = errors_with_a_weak_member(contribution)
    assert 1 - (errors.mean(axis=0) ** 2).sum() == pytest.approx(contribution, rel=0.03)
    weights = ensemble_weights(errors, np.array([0, megabytes]))
    assert weights == pytest.approx([0.5, 0.5] if stays else [1, 0], abs=0.03)


def test_the_estimated_size_of_a_forest_is_near_its_pickle():
    X, rng = features(600)
    for params in ({}, {"min_samples_leaf": 5}):
        forest = ExtraTreesRegressor(random_state=0, **params).fit(X, rng.normal(size=600))
        assert 0.5 < model_mb("ExtraTrees", params, 600, 0) / (len(pickle.dumps(forest)) / 1e6) < 2
    assert model_mb("LightGBM", {}, 600, 0) == model_mb("Baseline", {}, 600, 0) == 0


def test_one_wild_feature_does_not_send_an_ensemble_astray(tmp_path):
    X, rng = features(300)
    frame = X.assign(y=X["x0"] + np.sin(2 * X["x1"]) + 0.3 * rng.normal(size=300))
    frame.loc[0, "x0"] = 1e5
    made = PlannedDecision(tmp_path, frame, "regression", ["Linear", "LightGBM"], trials=1)
    assert made.predictions("blend")["prediction"].between(frame["y"].min(), frame["y"].max()).all()
    assert made.decision.steps[Step.BLEND].score.value > 0.6 and made.decision.beats_constant
