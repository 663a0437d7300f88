"""Regression targets may be counts, have outliers, or come in any unit."""

import numpy as np
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import mean_poisson_deviance, r2_score

from decision_runs import (
    PlannedDecision,
    decide_quickly,
    features,
    rebuilt,
    without_tuneworth,
    words_of,
)
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


def visits(rows, seed):
    X, rng = features(rows, 2, seed)
    return X.assign(y=rng.poisson(np.exp(X["x0"] - 1)))


def test_counts_get_count_models_and_are_never_predicted_below_zero(tmp_path, monkeypatch):
    own = {"class": "sklearn.linear_model.TweedieRegressor", "task": "regression"}
    own |= {"fixed": {"power": 1}, "space": {"alpha": [0.5]}}
    algorithms, metric = ["Linear", "Poisson", "Mine"], "neg_mean_poisson_deviance"
    made = PlannedDecision(
        tmp_path, visits(500, 0), "regression", algorithms, {"Mine": own},
        trials=2, metric=metric, simple=True,
    )  # fmt: skip
    new = visits(2000, 1)
    predicted, best = without_tuneworth(made.model_path, new), np.exp(new["x0"] - 1)
    assert not made.decision.failures and made.decision.steps[Step.TUNED].gain.low > 0
    assert mean_poisson_deviance(new["y"], predicted) < 1.03 * mean_poisson_deviance(new["y"], best)
    assert rebuilt(made, new, monkeypatch) == pytest.approx(predicted)
    for step in ("baseline", "tuned", "blend"):
        assert made.predictions(step)["prediction"].min() > 0


def test_a_few_huge_prices_are_named_and_do_not_spoil_the_model(tmp_path, monkeypatch):
    X, rng = features(500, 2)
    fair = 1000 * np.exp(X["x0"])
    frame = X.assign(y=fair * rng.lognormal(0, 0.1, 500))
    frame.loc[[7, 100, 300], "y"] = 9e5, 5e5, 7e5
    made = PlannedDecision(
        tmp_path, frame, "regression", ["Linear", "SkewedLightGBM"], trials=3, simple=True
    )
    assert any(line.startswith("Rows 9, 102 and 302 hold") for line in made.answer)
    assert made.decision.beats_constant
    assert made.decision.objective.name == "mae" and "r2" in made.decision.other_scores
    assert made.decision.steps[Step.TUNED].recipe.members[0].preparation.log_target
    assert spearmanr(predicted := made.model().predict(X), fair)[0] > 0.95
    assert rebuilt(made, X, monkeypatch) == pytest.approx(predicted)


def test_the_targets_scale_changes_no_score(tmp_path):
    X, rng = features(120)
    y = np.sin(2 * X["x0"]) + 0.1 * rng.normal(size=120)
    scores = [
        PlannedDecision(
            tmp_path / str(scale), X.assign(y=scale * (y + 100)), "regression", ["SVM"], trials=2
        )
        .decision.steps[Step.TUNED]
        .score.value
        for scale in (1e-7, 1e7)
    ]
    assert scores[0] == pytest.approx(scores[1], abs=1e-3) and scores[0] > 0.5


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("algorithm", ["Linear", "Poisson", "MLP"])
def test_one_extreme_row_gets_no_prediction_far_outside_the_targets_range(algorithm):
    X, rng = features(300, 2)
    y = 1000 * np.exp(X["x0"] / 2 + rng.normal(size=300) / 5)
    X.loc[0, "x0"] = 25
    answer = decide_quickly(X, y, algorithms=[algorithm], metric="r2", simple=True)
    highest = y.max() + (0.1 if algorithm == "Poisson" else 0.5) * np.ptp(y)
    assert answer.predictions["prediction"].between(0, highest).all()
    assert 0 < answer.model.predict(X.assign(x0=1e4)).max() <= highest


def test_two_outliers_are_named_and_the_model_predicts_the_other_rows():
    X, rng = features(140)
    y = (45 + 9 * X["x0"] + 3 * rng.normal(size=140)).to_numpy(copy=True)
    y[:2] = 320, 120
    answer = decide_quickly(X, y)
    assert "Rows 1 and 2 hold most of the variance" in words_of(answer)
    assert "better columns" not in words_of(answer)
    assert r2_score(y[2:], answer.model.predict(X[2:])) > 0.85
