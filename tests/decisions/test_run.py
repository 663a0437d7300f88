"""Whole decisions agree with plain scikit-learn and LightGBM."""

import lightgbm
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from decision_problems import NEIGHBOURS
from decision_runs import PlannedDecision, customers, features
from tuneworth.core.errors import UserError
from tuneworth.decisions.records import Step
from tuneworth.stats.verdict import Verdict

pytestmark = pytest.mark.slow


def test_a_test_file_is_scored_by_the_saved_model_and_decides_nothing(tmp_path):
    frame, test = (
        customers(n, seed).drop(columns="customer_id") for n, seed in [(300, 0), (200, 1)]
    )
    test.loc[0, "city"] = "Lima"
    made = []
    for name, own in {"a": test, "b": test.assign(y=test["y"].to_numpy()[::-1], x1=50)}.items():
        own[own.columns[::-1]].to_csv(
            path := tmp_path / f"{name}.csv", index=False, sep=";", decimal=","
        )
        entry = {"test_path": str(path)}
        made.append(
            PlannedDecision(
                tmp_path / name,
                frame,
                "classification",
                ["Linear", "LightGBM"],
                None,
                entry,
                trials=3,
            )
        )
    first, second = ({s: one.decision.steps[s].recipe for s in one.decision.steps} for one in made)
    assert first == second and made[0].decision.recommended == made[1].decision.recommended
    step, chances = made[0].decision.recommended, made[0].model().predict_proba(test)[:, 0]
    lines = made[0].predictions(step)
    assert lines["row"].tolist() == list(range(200)) and lines[
        "p_left"
    ].to_numpy() == pytest.approx(chances, abs=1e-6)
    assert made[0].decision.steps[step].score.value == pytest.approx(
        roc_auc_score(test["y"] == "left", chances)
    )
    assert "On the test set, ROC AUC" in " ".join(made[0].answer)


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("Linear", make_pipeline(StandardScaler(), Ridge())),
        ("LightGBM", lightgbm.LGBMRegressor(verbose=-1, n_jobs=1)),
    ],
)
def test_the_baseline_is_the_librarys_default_as_plain_code_fits_it(tmp_path, name, plain):
    X, rng = features(200)
    y = 50 + 9 * X["x0"] + rng.normal(size=200)
    made = PlannedDecision(tmp_path, X.assign(y=y), "regression", [name], trials=1)
    lines = made.predictions("baseline")
    expected = cross_val_predict(plain, X, y, cv=PredefinedSplit(lines["fold"]))
    assert lines["prediction"].to_numpy() == pytest.approx(expected, abs=1e-4)
    assert made.model().predict(X) == pytest.approx(plain.fit(X, y).predict(X), abs=1e-4)
    assert made.decision.steps[Step.TUNED].verdict == Verdict.UNDECIDED  # nothing was tuned
    assert "Give it more trials" in " ".join(made.answer)


def test_failures_are_shown_and_the_other_algorithms_answer(tmp_path):
    X, rng = features(100)
    frame = X.assign(y=X["x0"] + 0.1 * rng.normal(size=100))
    own = {"Near": NEIGHBOURS | {"fixed": {"n_neighbors": 500}, "space": {"p": [1]}}}
    made = PlannedDecision(tmp_path / "a", frame, "regression", ["Near", "Linear"], own, trials=2)
    assert "linear model" in made.answer[1]
    assert " trials (Near) failed, the first with error: ValueError" in made.answer[-1]
    near = next(one for one in made.decision.algorithms if one.algorithm == "Near")
    assert (near.default, near.tuned, near.verdict) == (None, None, None)
    with pytest.raises(UserError, match=r"(?s)no algorithm could be fitted.*n_neighbors"):
        PlannedDecision(tmp_path / "b", frame, "regression", ["Near"], own, trials=2)
