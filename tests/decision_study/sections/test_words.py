"""The printed description of a model is enough to rebuild it."""

import numpy as np
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from decision_runs import PlannedDecision, features
from tuneworth.decision_study.sections.words import model_of
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


def test_plain_code_that_follows_the_printed_words_gives_the_same_scores(tmp_path):
    frame, rng = features(100, 2)
    frame["y"] = 1000 * (frame["x0"] + np.sin(frame["x1"]) + rng.normal(size=100) / 5)
    frame["x0"] *= 500
    made = PlannedDecision(tmp_path, frame, "regression", ["SVM"], trials=1)
    assert model_of(made.decision.steps[Step.BASELINE].recipe) == (
        "SVM (max_iter=100000; on standardised numbers and a standardised target)"
    )
    assert "an SVM with default parameters except max_iter=100000, on standardised" in " ".join(
        made.answer
    )
    plain = TransformedTargetRegressor(
        make_pipeline(StandardScaler(), SVR(max_iter=100_000)), transformer=StandardScaler()
    )
    lines = made.predictions("baseline").query("repeat == 0")
    folds = PredefinedSplit(lines["fold"])
    expected = cross_val_predict(plain, frame[["x0", "x1"]], frame["y"], cv=folds)
    assert lines["prediction"].to_numpy() == pytest.approx(expected, abs=1e-3)
