"""An ensemble gets the right weights, and stays within the target's range."""

import numpy as np
import pytest

from decision_runs import PlannedDecision, features
from tuneworth.decisions.ensembling import ensemble_weights
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


def test_an_ensemble_weighs_independent_errors_by_their_precision():
    errors = np.random.default_rng(0).normal(size=(3, 20_000)) * np.array([[1], [3**0.5], [30]])
    assert ensemble_weights(errors) == pytest.approx([0.75, 0.25, 0], abs=0.03)
    assert ensemble_weights(errors[[0, 0]]).tolist() == [1, 0]


def test_one_wild_feature_does_not_send_an_ensemble_astray(tmp_path):
    X, rng = features(300)
    frame = X.assign(y=X["x0"] + np.sin(2 * X["x1"]) + 0.3 * rng.normal(size=300))
    frame.loc[0, "x0"] = 1e5
    made = PlannedDecision(tmp_path, frame, "regression", ["Linear", "LightGBM"], trials=1)
    assert made.predictions("blend")["prediction"].between(frame["y"].min(), frame["y"].max()).all()
    assert made.decision.steps[Step.BLEND].score.value > 0.6 and made.decision.beats_constant
