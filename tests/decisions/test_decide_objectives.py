"""Scorers, costs, weights and the user's baseline, on planted truths."""

import sys
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from decision_runs import Decide, features
from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.objective import names_for
from tuneworth.decisions.records import Step
from tuneworth.decisions.scoring import Scoring
from tuneworth.metrics.settings import METRICS
from tuneworth.stats.verdict import Verdict
from tuneworth.store.own_code import find_own_code
from tuneworth.store.source_code import parse_source

pytestmark = pytest.mark.slow

SCORER = """
from sklearn.metrics import make_scorer, mean_pinball_loss
high = make_scorer(mean_pinball_loss, greater_is_better=False, alpha={})
"""


def logistic(rows):
    X, rng = features(rows, 2)
    return X.assign(y=np.where(rng.random(rows) < 1 / (1 + np.exp(1 - 2 * X["x0"])), "bad", "good"))


def test_every_scorer_of_scikit_learn_is_known_but_those_for_several_labels():
    known = {*names_for("classification"), *names_for("regression")}
    theirs = {name for name in metrics.get_scorer_names() if not name.endswith("_samples")}
    assert theirs <= known <= theirs | METRICS.keys()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("task", ["classification", "regression"])
def test_a_scorer_gives_on_stored_outputs_what_it_gives_on_the_model(task):
    """The positive class is the first here, and the second for scikit-learn."""
    X, rng = features(300, 2)
    rows, is_classes = np.arange(300), task == "classification"
    y = (X["x0"] + rng.normal(size=300)).to_numpy()
    y = (y > 0.5).astype(int) if is_classes else y + 9
    model = (LogisticRegression() if is_classes else Ridge()).fit(X, y)
    output = model.predict_proba(X)[:, ::-1] if is_classes else model.predict(X)[:, None]
    labels, positive = (["bad", "good"], 0) if is_classes else ([], None)
    dataset = Dataset(X.to_numpy(), 1 - y if is_classes else y, task, [], labels, positive)
    for name in set(names_for(task)) & set(metrics.get_scorer_names()):
        scoring = Scoring.by_name(name, dataset)
        found = scoring.score(rows, output, scoring.predictions(output))
        assert found == pytest.approx(metrics.get_scorer(name)(model, X, y)), name


def by_hand(name, truth, chances):
    """From the definitions. An AUC is a mean over the classes that are present, or their pairs."""
    present, is_true = np.unique(truth), np.eye(chances.shape[1])[truth]
    errors = [
        (-np.log(guess[is_true == 1]).mean(), ((guess - is_true) ** 2).sum(axis=1).mean())
        for guess in (chances, np.tile(is_true.mean(axis=0), (len(truth), 1)))
    ]
    (log_loss, brier), (least_log_loss, least_brier) = errors

    def auc(own, rivals):
        return (chances[truth == own, own][:, None] > chances[np.isin(truth, rivals), own]).mean()

    if name.startswith(("roc", "d2")) and len(present) < 2:
        return np.nan
    return {
        "neg_log_loss": lambda: -log_loss,
        "neg_brier_score": lambda: -brier / (2 if chances.shape[1] == 2 else 1),
        "d2_log_loss_score": lambda: 1 - log_loss / least_log_loss,
        "d2_brier_score": lambda: 1 - brier / least_brier,
        "top_k_accuracy": lambda: ((chances > chances[is_true == 1][:, None]).sum(1) < 2).mean(),
        "roc_auc_ovr": lambda: np.mean([auc(c, present[present != c]) for c in present]),
        "roc_auc_ovr_weighted": lambda: np.mean([auc(c, present[present != c]) for c in truth]),
        "roc_auc_ovo": lambda: np.mean([auc(a, [b]) for a, b in permutations(present, 2)]),
    }[name]()


@pytest.mark.parametrize(
    ("classes", "present"), [(4, [0, 2, 3]), (3, [1, 2]), (3, [1]), (2, [0]), (2, [1])]
)
def test_a_scorer_gives_the_right_score_on_rows_that_lack_a_class(classes, present):
    rng = np.random.default_rng(0)
    truth, chances = rng.integers(0, classes, 60), rng.dirichlet(np.ones(classes), 60)
    labels, positive = list("abcd"[:classes]), 0 if classes == 2 else None
    dataset = Dataset(chances, truth, "classification", [], labels, positive)
    rows = np.flatnonzero(np.isin(truth, present))
    own = metrics.make_scorer(
        metrics.log_loss, greater_is_better=False, response_method="predict_proba"
    )
    names = ["neg_log_loss", "neg_brier_score", "d2_log_loss_score", "d2_brier_score"]
    names += ["top_k_accuracy", "roc_auc_ovr", "roc_auc_ovr_weighted", "roc_auc_ovo"]
    for name, scorer in [*dict.fromkeys(names).items(), ("neg_log_loss", own)]:
        scoring = Scoring.by_name(name, dataset, scorer)
        found = scoring.score(rows, chances[rows], scoring.predictions(chances[rows]))
        expected = by_hand(name, truth[rows], chances[rows])
        assert found == pytest.approx(expected, nan_ok=True), name


def test_a_scorer_object_sees_the_users_labels_whatever_it_is_called():
    truth, predictions = np.array([0, 0, 0, 1, 1]), np.array([0, 1, 1, 1, 1])
    dataset = Dataset(np.zeros((5, 1)), truth, "classification", [], ["bad", "good"], 1)
    scorer = metrics.make_scorer(metrics.recall_score, pos_label="bad")
    scoring = Scoring.by_name("accuracy", dataset, scorer)
    assert scoring.score(np.arange(5), np.eye(2)[predictions], predictions) == pytest.approx(1 / 3)


def test_an_own_scorer_scores_and_an_edit_to_it_reruns_the_trials(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, rng = features(100)
    frame, folders = X.assign(y=X["x0"] + rng.exponential(size=100)), set()
    for alpha in (0.9, 0.25):
        (tmp_path / "pinball.py").write_text(SCORER.format(alpha))
        monkeypatch.delitem(sys.modules, "pinball", raising=False)
        find_own_code.cache_clear()
        parse_source.cache_clear()
        made = Decide(tmp_path, frame, "regression", ["Linear"], trials=2, metric="pinball.high")
        lines = made.predictions("tuned")
        loss = metrics.mean_pinball_loss(lines["truth"], lines["prediction"], alpha=alpha)
        assert made.decision.steps[Step.TUNED].score.value == pytest.approx(-loss)
        folders |= {path.parent for path, _ in made.plan.algorithms["t"][1].stored()}
    assert len(folders) == 2


@pytest.mark.parametrize(("fp", "fn"), [(1, 4), (300, 100)])
def test_costs_move_the_threshold_to_its_known_optimum(tmp_path, fp, fn):
    made = Decide(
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


def test_a_baseline_that_is_the_true_model_is_kept_and_a_poor_one_tuned(tmp_path):
    X, rng = features(800)
    frame = X.assign(y=X["x0"] - X["x1"] + rng.normal(size=800))

    def against(name, **baseline):
        mine = {"class": f"sklearn.{name}", "params": baseline}
        return Decide(tmp_path / name, frame, "regression", ["Linear"], trials=3, baseline=mine)

    true = against("linear_model.LinearRegression", fit_intercept=False)
    assert (
        true.answer[1].startswith("Keep your model.") and true.decision.recommended == Step.BASELINE
    )
    assert true.decision.steps[Step.TUNED].verdict == Verdict.KEEP
    poor = against("linear_model.Ridge", alpha=2000)
    assert poor.answer[1].startswith("Keep your model, but tune it.")
    lines = poor.predictions("baseline")
    plain = cross_val_predict(Ridge(2000), X, frame["y"], cv=PredefinedSplit(lines["fold"]))
    assert lines["prediction"].to_numpy() == pytest.approx(plain)
    assert "default" not in " ".join(true.answer + poor.answer)
    with pytest.raises(UserError, match=r"(?s)your baseline could not be fitted.*alfa"):
        against("linear_model.Lasso", alfa=1)


def two_kinds_of_rows():
    """Nine rows in ten follow a line. The others follow a curve, and weigh 100 times as much."""
    X, rng = features(1000, 2)
    is_heavy = rng.random(1000) < 0.1
    y = np.where(is_heavy, 2 * X["x0"].abs(), X["x1"]) + 0.1 * rng.normal(size=1000)
    return X.assign(y=y, w=np.where(is_heavy, 1e-2, 1e-4))


def test_weights_change_the_winner_and_count_in_every_score(tmp_path):
    frame, names = two_kinds_of_rows(), ["Linear", "Stumps"]
    tree = {"class": "sklearn.tree.DecisionTreeRegressor", "task": "regression"}
    own = {"Stumps": tree | {"fixed": {"max_depth": 2}, "space": {"max_depth": [2]}}}
    plain, weighted = (
        Decide(tmp_path / str(n), frame, "regression", names, own, entry, trials=1)
        for n, entry in enumerate([{"drop": ["w"]}, {"weight": "w"}])
    )
    winners = [one.decision.steps[Step.BASELINE].recipe.members[0] for one in (plain, weighted)]
    assert [one.algorithm for one in winners] == names
    for step, result in weighted.decision.steps.items():
        lines = weighted.predictions(step)
        score = metrics.r2_score(lines["truth"], lines["prediction"], sample_weight=frame["w"])
        assert result.score.value == pytest.approx(score) and lines["weight"].equals(frame["w"])
    heavy = pd.DataFrame({"x0": [-2, 2], "x1": [-2, -2]})
    assert (weighted.model().predict(heavy) > 1.5).all() and (
        plain.model().predict(heavy) < 0
    ).all()


def test_few_heavy_rows_widen_the_interval_and_an_algorithm_without_weights_is_named(tmp_path):
    X, rng = features(500)
    frame = X.assign(y=X["x0"] + rng.normal(size=500), even=7, uneven=[100, *[1] * 9] * 50)
    near = {"class": "sklearn.neighbors.KNeighborsRegressor", "task": "regression"}
    own = {"Near": near | {"space": {"n_neighbors": [30]}}}
    even, uneven = (
        Decide(
            tmp_path / key,
            frame.drop(columns=other),
            "regression",
            ["Linear", "Near"],
            own,
            {"weight": key},
            trials=1,
        )
        for key, other in [("even", "uneven"), ("uneven", "even")]
    )
    margins = [one.decision.steps[Step.BASELINE].score.margin for one in (even, uneven)]
    assert 1.8 < margins[1] / margins[0] < 4.5  # the weights leave 59 rows' worth of 500
    assert "but Near cannot take them" in " ".join(uneven.answer)


def test_by_f1_noise_does_not_beat_the_constant_that_flags_every_row(tmp_path):
    X, rng = features(800)
    frame = X.assign(y=(rng.random(800) < 0.3).astype(int))
    made = Decide(tmp_path, frame, "classification", ["Linear"], trials=2, metric="f1")
    flag_all = metrics.f1_score(frame["y"], np.ones(800))
    assert made.decision.steps[Step.CONSTANT].score.value == pytest.approx(flag_all)
    assert not made.decision.beats_constant
