"""The answer keeps, tunes or doubts the user's model for the right reason."""

import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline

from decision_runs import PlannedDecision, decide_quickly, features, linear, words_of
from tuneworth.core.errors import UserError
from tuneworth.decisions.records import Step
from tuneworth.stats.verdict import Verdict

pytestmark = pytest.mark.slow


def test_a_baseline_that_is_the_true_model_is_kept_and_a_poor_one_tuned(tmp_path):
    X, rng = features(800)
    frame = X.assign(y=X["x0"] - X["x1"] + rng.normal(size=800))

    def against(name, **baseline):
        mine = {"class": f"sklearn.{name}", "params": baseline}
        return PlannedDecision(
            tmp_path / name, frame, "regression", ["Linear"], trials=3, baseline=mine
        )

    true = against("linear_model.LinearRegression", fit_intercept=False)
    assert (
        true.answer[1].startswith("Keep your LinearRegression as it is")
        and true.decision.recommended == Step.BASELINE
    )
    assert true.decision.steps[Step.TUNED].verdict == Verdict.KEEP
    poor = against("linear_model.Ridge", alpha=2000)
    assert poor.answer[1].startswith("Keep your Ridge, with the tuned settings")
    lines = poor.predictions("baseline")
    plain = cross_val_predict(Ridge(2000), X, frame["y"], cv=PredefinedSplit(lines["fold"]))
    assert lines["prediction"].to_numpy() == pytest.approx(plain)
    assert "default" not in " ".join(true.answer + poor.answer)
    with pytest.raises(UserError, match=r"your model cannot be imported or built.*alfa"):
        against("linear_model.Lasso", alfa=1)


def test_a_model_that_scores_like_a_constant_is_doubted_first_with_its_columns_and_settings():
    wrong_column = make_pipeline(make_column_transformer(("passthrough", [2])), Ridge(alpha=7))
    first = words_of(decide_quickly(linear(), baseline=wrong_column)).split(" - ")[1]
    assert first.startswith("Check your model before you act on this answer.")
    assert "Ridge(alpha=7)" in first and "“x0”, “x1” and “x2”, in that order" in first


def test_a_model_is_not_doubted_where_none_beats_a_constant():
    X, rng = features(200)
    assert "Check your model" not in decide_quickly(X, rng.normal(size=200), baseline=Ridge()).text
