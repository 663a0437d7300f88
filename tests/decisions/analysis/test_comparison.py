"""The best step is recommended, or the simplest that is near it."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from decision_runs import PlannedDecision, decide_quickly, features, rebuilt, words_of, yes_or_no
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


def test_the_ensemble_is_saved_unless_a_simple_model_is_asked_for(tmp_path, monkeypatch):
    """A line explains nearly all, and a booster adds a little."""
    X, rng = features(500)
    frame = X.assign(y=3 * X["x0"] + 0.25 * np.sin(3 * X["x1"]) + 0.3 * rng.normal(size=500))
    arguments = (tmp_path, frame, "regression", ["Linear", "LightGBM"])
    best = PlannedDecision(*arguments, trials=2)
    assert best.decision.recommended == Step.BLEND and best.answer[1].startswith(
        "Use the saved ensemble"
    )
    assert best.decision.simplest == Step.BASELINE
    assert rebuilt(best, X, monkeypatch) == pytest.approx(best.model().predict(X))
    assert best.model_path.stat().st_size < 0.7 * best.decision.saved.bytes
    assert best.model().predict(X.assign(x0=1e5)) == pytest.approx(frame["y"].max())
    simple = PlannedDecision(*arguments, trials=2, simple=True)
    plain = make_pipeline(StandardScaler(), Ridge()).fit(X, frame["y"])
    assert simple.model().predict(X) == pytest.approx(plain.predict(X), abs=1e-6)


def test_a_threshold_that_hurts_does_not_make_tuning_look_like_a_gain():
    hurts = 0
    for seed in range(4):
        options = {"baseline": LogisticRegression(), "metric": "accuracy", "trials": 2}
        table = decide_quickly(yes_or_no(150, seed), **options).table.set_index("step")
        untuned = table["score"][["baseline", "threshold"]]
        hurts += untuned["threshold"] < untuned["baseline"]
        expected = table["score"]["baseline_tuned"] - untuned.max()
        assert table["gain"]["baseline_tuned"] == pytest.approx(expected)
    assert hurts


def test_a_metric_that_a_constant_maximises_is_blamed_and_not_the_columns():
    said = words_of(decide_quickly(yes_or_no(), metric="recall"))
    assert "the columns do predict the target (ROC AUC 0.8" in said and "better columns" not in said
