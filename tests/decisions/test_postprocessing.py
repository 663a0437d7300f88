"""Thresholds, constants and adjustments suit the metric, on tables with a known truth."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.metrics import f1_score, make_scorer, mean_absolute_percentage_error, mean_pinball_loss

from decision_runs import (
    PlannedDecision,
    X_and_y,
    decide_quickly,
    features,
    linear,
    rebuilt,
    scores_of,
)
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


def test_by_the_absolute_error_skewed_noise_does_not_beat_the_constant(tmp_path):
    X, rng = features(600)
    frame = X.assign(y=rng.lognormal(0, 1.2, 600))
    made = PlannedDecision(
        tmp_path, frame, "regression", ["SkewedLightGBM"], trials=3, metric="mae"
    )
    constant = made.decision.steps[Step.CONSTANT].score.value
    assert constant == pytest.approx((frame["y"] - frame["y"].median()).abs().mean(), rel=0.01)
    assert not made.decision.beats_constant


def logistic(rows):
    X, rng = features(rows, 2)
    return X.assign(y=np.where(rng.random(rows) < 1 / (1 + np.exp(1 - 2 * X["x0"])), "bad", "good"))


@pytest.mark.parametrize(("fp", "fn"), [(1, 4), (300, 100)])
def test_costs_move_the_threshold_to_its_known_optimum(tmp_path, fp, fn):
    made = PlannedDecision(
        tmp_path, logistic(6000), "classification", ["Linear"], trials=1, costs={"fp": fp, "fn": fn}
    )
    steps = made.decision.steps
    assert made.decision.recommended == Step.THRESHOLD
    assert steps[Step.THRESHOLD].recipe.threshold == pytest.approx(fp / (fp + fn), abs=0.06)

    def cost(step):
        lines = made.predictions(step)
        wrong = lines["truth"][lines["truth"] != lines["prediction"]]
        return 1000 * wrong.map({"good": fp, "bad": fn}).sum() / len(lines)

    assert steps[Step.THRESHOLD].gain.value == pytest.approx(cost("baseline") - cost("threshold"))
    assert "cost saved for each 1,000 rows" in " ".join(made.answer)


def test_by_f1_noise_does_not_beat_the_constant_that_flags_every_row(tmp_path):
    X, rng = features(800)
    frame = X.assign(y=(rng.random(800) < 0.3).astype(int))
    made = PlannedDecision(tmp_path, frame, "classification", ["Linear"], trials=2, metric="f1")
    flag_all = metrics.f1_score(frame["y"], np.ones(800))
    assert made.decision.steps[Step.CONSTANT].score.value == pytest.approx(flag_all)
    assert not made.decision.beats_constant


@pytest.mark.parametrize("labels", [("left", "stayed"), (True, False), (1.5, 0.5), (7, 3)])
def test_moving_the_threshold_is_a_step_of_its_own(tmp_path, labels):
    X, rng = features(900, 2)
    is_rare = rng.random(900) < 1 / (1 + np.exp(3 - 1.3 * X["x0"]))
    frame = X.assign(y=np.where(is_rare, *labels))
    made = PlannedDecision(
        tmp_path, frame, "classification", ["Linear"], trials=1, metric="balanced_accuracy"
    )
    steps = made.decision.steps
    assert steps[Step.THRESHOLD].gain.low > 0.05 and steps[Step.TUNED].gain.value == 0
    assert made.decision.recommended == Step.THRESHOLD
    threshold = steps[Step.THRESHOLD].recipe.threshold
    assert is_rare.mean() / 2 < threshold < 2 * is_rare.mean()  # the optimum is the base rate
    model = made.model()
    chances = model.predict_proba(X)[:, list(model.classes_).index(labels[0])]
    assert model.predict(X).tolist() == np.where(chances >= threshold, *labels).tolist()


def test_under_a_quantile_loss_the_constant_is_that_quantile_and_the_model_beats_it(tmp_path):
    (X, y), (X_new, y_new) = X_and_y(linear(400)), X_and_y(linear(3000, seed=1))
    scorer = make_scorer(mean_pinball_loss, alpha=0.9, greater_is_better=False)
    answer = decide_quickly(X, y, metric=scorer)
    constant = mean_pinball_loss(y, np.full(400, y.quantile(0.9)), alpha=0.9)
    assert -scores_of(answer)["constant"] == pytest.approx(constant, rel=0.03)
    true_quantile = X_new["x0"] - X_new["x1"] + 0.5 * 1.2816
    best = mean_pinball_loss(y_new, true_quantile, alpha=0.9)
    assert mean_pinball_loss(y_new, answer.model.predict(X_new), alpha=0.9) < 1.05 * best


def test_under_a_percentage_error_the_saved_model_comes_near_the_best_possible(
    tmp_path, monkeypatch
):
    def prices(rows, seed):
        X, rng = features(rows, 2, seed)
        return X.assign(y=np.exp(3 + X["x0"] + rng.normal(size=rows)))

    metric, (X, y) = "neg_mean_absolute_percentage_error", X_and_y(prices(5000, 1))
    made = PlannedDecision(
        tmp_path, prices(400, 0), "regression", ["Linear"], trials=1, metric=metric, simple=True
    )
    constant = min(
        mean_absolute_percentage_error(y, np.full(5000, c)) for c in np.arange(1, 30, 0.25)
    )
    assert -made.decision.steps[Step.CONSTANT].score.value == pytest.approx(constant, abs=0.08)
    # Under log-normal noise, the best prediction is the median times exp(-variance).
    best, predicted = (
        mean_absolute_percentage_error(y, np.exp(2 + X["x0"])),
        made.model().predict(X),
    )
    assert (
        made.decision.beats_constant and mean_absolute_percentage_error(y, predicted) < 1.05 * best
    )
    assert rebuilt(made, X, monkeypatch) == pytest.approx(predicted)


def test_by_f1_the_constant_says_yes_even_where_some_folds_have_more_noes():
    X, rng = features(400)
    person = np.repeat(np.arange(40), 10)
    y = np.where(2 * rng.normal(size=40)[person] + rng.normal(size=400) > 0.2, "yes", "no")
    answer = decide_quickly(
        X.assign(person=person, y=y), metric="f1", positive="yes", group="person"
    )
    assert scores_of(answer)["constant"] == pytest.approx(
        f1_score(y, ["yes"] * 400, pos_label="yes")
    )
