"""Decisions under `time` and with a test file, on planted truths."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score, roc_auc_score

from decision_runs import Decide, customers, drifting, features
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.folds import cut_rows, draw_folds
from tuneworth.decisions.records import Step

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("test_rows", [0, 30])
@pytest.mark.parametrize(("instants", "gap"), [(5, 0), (9, 0), (300, 0), (300, 12)])
def test_every_fit_is_earlier_than_its_scores_and_every_choice_than_its_test(
    instants, gap, test_rows
):
    times = np.r_[np.random.default_rng(0).integers(0, instants, 400), [999] * test_rows]
    dataset = Dataset(times[:, None], times, "regression", [], [], None, False, "time", times)
    dataset = replace(dataset, gap=gap, test_rows=test_rows)
    folds = draw_folds(dataset, 5, seed=0)
    for fold in folds.in_order_of_fitting:
        fitted, scored = folds.split(fold)
        assert times[fitted].max() + gap < times[scored].min()
        assert np.isin(times, times[scored]).sum() == len(scored)  # an instant is never cut
    for fold in folds.tested:
        assert times[folds.rows_of(folds.choosing(fold))].max() < times[folds.rows_of([fold])].min()
    fitted, watched = cut_rows(dataset, np.arange(400), 0.85, seed=0)
    assert times[fitted].max() < times[watched].min()


def test_only_time_foretells_the_score_on_later_rows(tmp_path):
    """A random split lets a model learn each week's level, which later rows do not share."""
    frame = drifting(2400)
    past, future = frame[frame["date"] < "2023-07-17"], frame[frame["date"] >= "2023-07-17"]
    timed, random = (
        Decide(tmp_path / str(n), past, "regression", ["LightGBM"], None, entry, trials=1)
        for n, entry in enumerate([{}, {"time": "none"}])
    )
    true = r2_score(future["y"], timed.model().predict(future))
    honest, flattered = (one.decision.steps[Step.BASELINE].score for one in (timed, random))
    assert honest.low < true < honest.high and true + 0.3 < flattered.low
    assert "rows with a later “date”" in timed.answer[4] and "--time none" in timed.answer[4]
    assert "flatters" not in " ".join(random.answer)
    lines = timed.predictions("baseline")
    assert honest.value == pytest.approx(r2_score(lines["truth"], lines["prediction"]))
    assert (
        past["date"]
        .iloc[lines["row"]]
        .groupby(lines["fold"].to_numpy())
        .min()
        .is_monotonic_increasing
    )


def test_later_targets_change_no_earlier_prediction(tmp_path):
    """Of the defaults and the portfolio. The search that follows them sees every window."""
    frame = drifting(500)
    arguments = ("regression", ["Linear", "SVM"], None, {"time": "date", "gap": 7})
    first = Decide(tmp_path / "a", frame, *arguments, trials=2)
    lines = first.predictions("tuned")
    start = pd.Timestamp(frame["date"][lines["row"][lines["fold"] == 3]].min())
    is_unknown = pd.to_datetime(frame["date"]) >= start
    second = Decide(
        tmp_path / "b",
        frame.assign(y=frame["y"].mask(is_unknown, 9 - frame["y"])),
        *arguments,
        trials=2,
    )
    for step in ("baseline", "tuned", "blend", "half_rows"):
        before, after = (one.predictions(step)["prediction"] for one in (first, second))
        assert before[lines["fold"] <= 3].equals(after[lines["fold"] <= 3])
        assert not np.allclose(before[lines["fold"] == 4], after[lines["fold"] == 4])


def test_dates_give_their_weekday_month_and_hour(tmp_path):
    rng = np.random.default_rng(0)
    moments = pd.Series(
        pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 30_000, 700), "h")
    )
    y = 3 * (moments.dt.day_of_week == 2) + 2 * (moments.dt.month == 7) + moments.dt.hour / 10
    frame = pd.DataFrame({"when": moments.dt.strftime("%d.%m.%Y %H:%M"), "y": y})
    made = Decide(tmp_path, frame, "regression", ["Linear"], None, {"time": "when"}, trials=1)
    new = pd.DataFrame({"when": ["01.07.2026 20:00", "02.01.2026 00:00"]})  # a Wednesday, a Friday
    assert made.model().predict(new) == pytest.approx([7, 0], abs=0.15)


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
            Decide(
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
    assert "On the test file, ROC AUC" in " ".join(made[0].answer)


def test_an_early_stretch_of_time_without_a_positive_costs_only_a_window(tmp_path):
    frame = features(800)[0].assign(day=np.arange(800))
    frame["y"] = (frame["x0"] + frame["x1"] > 2) & ~frame["day"].between(200, 299)
    made = Decide(tmp_path, frame, "classification", ["Linear"], None, {"time": "day"}, trials=1)
    assert made.decision.testing.folds == 4 and made.decision.beats_constant
