"""Planted truths in text, many levels, counts, outliers and seasons. Each model stands alone."""

import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr
from sklearn.metrics import mean_poisson_deviance, r2_score, roc_auc_score
from tuneworth.decisions.analysis.results import read_decisions
from tuneworth.decisions.materials import Materials
from tuneworth.decisions.sections.checks import show_checks

from decision_runs import Decide, features, without_tuneworth
from tuneworth.cli import main
from tuneworth.decisions.records import Step
from tuneworth.sources.arrays import load_dataset

pytestmark = pytest.mark.slow

WORDS = [f"w{number}" for number in range(60)]


def rebuilt(made, new, monkeypatch):
    monkeypatch.syspath_prepend(folder := made.plan.folder("t"))
    monkeypatch.delitem(sys.modules, "rebuild_reader", raising=False)
    return runpy.run_path(str(folder / "rebuild.py"))["predict"](new)


def reports(rows, seed):
    """One word of nine decides the class. Some reports are blank."""
    rng = np.random.default_rng(seed)
    is_hit = rng.random(rows) < 0.3
    cues = np.where(is_hit, "Dent", "fine")
    texts = [" ".join(rng.permutation([*rng.choice(WORDS, 8), cue])) for cue in cues]
    frame = pd.DataFrame({"report": texts, "y": np.where(is_hit, "hit", "safe")})
    frame.loc[::25, "report"] = None
    return frame


@pytest.mark.filterwarnings("ignore:.*no value in any feature")
def test_a_table_of_nothing_but_text_is_decided_by_its_words(tmp_path, monkeypatch):
    made = Decide(tmp_path, reports(300, 0), "classification", ["Linear"], trials=1)
    new = reports(200, 1)
    chances = without_tuneworth(made.save_model(), new, "predict_proba")[:, 0]
    assert roc_auc_score(new["y"] == "hit", chances) > 0.97
    assert chances == pytest.approx(made.model().predict_proba(new.rename(columns=str.upper))[:, 0])
    assert rebuilt(made, new, monkeypatch).tolist() == made.model().predict(new).tolist()
    assert made.decision.text.low > 0.3
    assert any("gain in ROC AUC: the free text, +0." in line for line in made.answer)
    stored = [*made.plan.datasets["t"].folder.iterdir(), *made.plan.folder("t").glob("*.json")]
    assert not any(b"Dent" in path.read_bytes() for path in stored)


def test_words_that_tell_nothing_do_not_flatter(tmp_path):
    frame = reports(300, 0).assign(y=lambda rows: rows["y"].sample(frac=1, random_state=0).values)
    made = Decide(tmp_path, frame, "classification", ["Linear", "LightGBM"], trials=1)
    assert not made.decision.beats_constant


def test_a_category_with_a_thousand_levels_counts_in_full(tmp_path, monkeypatch):
    effects = np.random.default_rng(0).normal(size=1000)

    def sales(seed):
        X, rng = features(6000, 1, seed)
        item = rng.integers(0, 1000, len(X))
        y = effects[item] + X["x0"] + 0.3 * rng.normal(size=len(X))
        return X.assign(item=[f"i{n}" for n in item], y=y)

    made = Decide(tmp_path, sales(1), "regression", ["Linear"], entry={"group": "none"}, trials=1)
    new = sales(2)
    with pytest.warns(UserWarning, match="never saw"):
        predicted = made.model().predict(new)
        assert rebuilt(made, new, monkeypatch) == pytest.approx(predicted, abs=1e-4)
    score = made.decision.steps[made.decision.recommended].score
    assert r2_score(new["y"], predicted) > 0.8  # x0 alone explains half
    assert score.value == pytest.approx(r2_score(new["y"], predicted), abs=0.03)
    assert max(made.decision.importances, key=made.decision.importances.get) in ("item", "x0")


def visits(rows, seed):
    X, rng = features(rows, 2, seed)
    return X.assign(y=rng.poisson(np.exp(X["x0"] - 1)))


def test_counts_get_count_models_and_are_never_predicted_below_zero(tmp_path, monkeypatch):
    own = {"class": "sklearn.linear_model.TweedieRegressor", "task": "regression"}
    own |= {"fixed": {"power": 1}, "space": {"alpha": [0.5]}}
    algorithms, metric = ["Linear", "Poisson", "Mine"], "neg_mean_poisson_deviance"
    made = Decide(
        tmp_path, visits(500, 0), "regression", algorithms, {"Mine": own},
        trials=2, metric=metric, simple=True,
    )  # fmt: skip
    new = visits(2000, 1)
    predicted, best = without_tuneworth(made.save_model(), new), np.exp(new["x0"] - 1)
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
    made = Decide(
        tmp_path, frame, "regression", ["Linear", "SkewedLightGBM"], trials=3, simple=True
    )
    assert any(line.startswith("Rows 9, 102 and 302 hold") for line in made.answer)
    assert made.decision.objective.name == "mae" and "r2" in made.decision.other_scores
    assert made.decision.steps[Step.TUNED].recipe.members[0].preparation.log_target
    assert spearmanr(predicted := made.model().predict(X), fair)[0] > 0.95
    assert rebuilt(made, X, monkeypatch) == pytest.approx(predicted)


def days(start, count, trend):
    dates = pd.date_range(start, periods=count)
    noise = np.random.default_rng(count).normal(size=(2, count))
    summer = 50 * np.exp(-(((dates.day_of_year - 215) / 25) ** 2))
    y = 100 + summer + trend * (dates - pd.Timestamp("2021-01-01")).days + 3 * noise[1]
    return pd.DataFrame({"day": dates.strftime("%Y-%m-%d"), "x": noise[0], "y": y})


@pytest.mark.parametrize("trend", [0, 0.2])
def test_the_next_summer_is_foreseen_and_the_raw_date_counts_only_with_a_trend(
    trend, tmp_path, monkeypatch
):
    table, ahead = days("2021-01-01", 900, trend), days("2023-06-20", 150, trend)
    entry, algorithms = {"time": "day", "keep": "day"}, ["Linear", "LightGBM"]
    made = Decide(tmp_path, table, "regression", algorithms, entry=entry, trials=1, simple=True)
    assert made.decision.saved.hidden_times == ([] if trend else ["day"])
    # The summer adds up to 50, and the trend 180.
    assert np.abs(rebuilt(made, ahead, monkeypatch) - ahead["y"]).mean() < 7
    errors = without_tuneworth(made.save_model(), ahead) - ahead["y"]
    assert np.abs(errors).mean() < (20 if trend else 7)


def test_with_time_and_group_a_window_scores_later_rows_of_customers_that_it_never_fitted(tmp_path):
    """Every customer recurs, and has a level that only the customer's own past gives away."""
    rng = np.random.default_rng(0)
    customer, traits = rng.integers(0, 60, 900), rng.normal(size=(2, 60))
    frame = pd.DataFrame({"week": np.arange(900) // 10, "customer": customer})
    frame = frame.assign(trait=traits[0, customer], y=traits[1, customer] + rng.normal(0, 0.2, 900))
    entry = {"time": "week", "group": "customer", "keep": "trait"}
    made = Decide(tmp_path, frame, "regression", ["LightGBM"], entry=entry, trials=1)
    for fitted, scored in Materials(made.plan, "t").problem(made.decision.design).folds.validation:
        assert frame["week"][fitted].max() < frame["week"][scored].min()
        assert len(scored) > 20 and not set(customer[fitted]) & set(customer[scored])
    assert not made.decision.beats_constant and "later rows of new groups" in " ".join(made.answer)
    assert "customer" not in [c.name for c in load_dataset(made.plan.datasets["t"].folder).columns]


def test_the_page_shows_each_class_recall_and_the_answer_names_a_class_that_is_missed(tmp_path):
    X, rng = features(300, 3)
    y = np.where(rng.random(300) < 0.05, "=rare", np.where(X["x1"] > 0.5, "high", "low"))
    made = Decide(
        tmp_path, X.assign(y=y), "classification", ["Linear"], None, {"keep": "x1"}, trials=1
    )
    assert "On held-out rows, its predictions never got “=rare” right." in made.answer
    assert any(f"(a constant guess: {np.mean(y == 'low'):.3f})" in line for line in made.answer)
    checks, columns = (one.figure for one in show_checks(read_decisions(made.plan)).blocks)
    lines = made.predictions(made.decision.recommended)
    recall = (lines["prediction"] == "high")[lines["truth"] == "high"].mean()
    rows = [label.get_text() for label in checks.axes[0].get_yticklabels()]
    assert rows[:2] == ["=rare (0%)", f"high ({recall:.0%})"]
    assert columns.axes[0].get_yticklabels()[0].get_text() == "x1"
    assert abs(made.decision.importances["x0"]) < 0.02 < 0.5 < made.decision.importances["x1"]


def test_predict_copies_columns_and_parquet_keeps_labels_exactly(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, rng = features(100, 1)
    frame = X.assign(y=np.where(X["x0"] + rng.normal(size=100) > 0, "=up", "007"))
    made = Decide(tmp_path, frame, "classification", ["Linear"], trials=1)
    X.assign(ID=["=1+1", *(f"{n:04d}" for n in range(99))]).to_csv("new.csv", index=False)
    command = ["predict", "new.csv", "--model", str(made.save_model())]
    for output in ("out.csv", "out.parquet") * 2:  # the second time, it replaces its own files
        assert main([*command, "--copy", "id", "-o", output]) == 0
    exact, guarded = pd.read_parquet("out.parquet"), pd.read_csv("out.csv", dtype=str)
    assert exact["prediction"].tolist() == made.model().predict(X).tolist()
    assert list(exact) == list(guarded) == ["ID", "prediction", "p_007", "p_=up"]
    assert exact["ID"][:2].tolist() == ["=1+1", "0000"]
    assert guarded["ID"][:2].tolist() == ["'=1+1", "0000"]
    exact.assign(notes="mine").to_parquet("edited.parquet")
    for options, message in [
        (["--copy", "ID", "-o", "edited.parquet"], "something other than predictions"),
        (["--copy", "IDs", "-o", "other.csv"], "Did you mean 'ID'"),
    ]:
        with pytest.raises(SystemExit, match=message):
            main([*command, *options])


def test_by_the_absolute_error_skewed_noise_does_not_beat_the_constant(tmp_path):
    X, rng = features(600)
    frame = X.assign(y=rng.lognormal(0, 1.2, 600))
    made = Decide(tmp_path, frame, "regression", ["SkewedLightGBM"], trials=3, metric="mae")
    constant = made.decision.steps[Step.CONSTANT].score.value
    assert constant == pytest.approx((frame["y"] - frame["y"].median()).abs().mean(), rel=0.01)
    assert not made.decision.beats_constant
