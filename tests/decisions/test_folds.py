"""Under `time`, every fit and every selection uses only earlier rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score

from decision_runs import PlannedDecision, drifting, features
from tuneworth.data.dataset import Dataset
from tuneworth.decision_study.loading import load_inputs
from tuneworth.decisions.folds import cut_rows, draw_folds
from tuneworth.decisions.records import Step
from tuneworth.sources.arrays import load_dataset

pytestmark = pytest.mark.slow


def test_with_time_and_group_a_window_scores_later_rows_of_customers_that_it_never_fitted(tmp_path):
    """Every customer recurs, and has a level that only the customer's own past gives away."""
    rng = np.random.default_rng(0)
    customer, traits = rng.integers(0, 60, 900), rng.normal(size=(2, 60))
    frame = pd.DataFrame({"week": np.arange(900) // 10, "customer": customer})
    frame = frame.assign(trait=traits[0, customer], y=traits[1, customer] + rng.normal(0, 0.2, 900))
    entry = {"time": "week", "group": "customer", "keep": "trait"}
    made = PlannedDecision(tmp_path, frame, "regression", ["LightGBM"], entry=entry, trials=1)
    for fitted, scored in (
        load_inputs(made.plan, "t").problem(made.decision.design).folds.validation
    ):
        assert frame["week"][fitted].max() < frame["week"][scored].min()
        assert len(scored) > 20 and not set(customer[fitted]) & set(customer[scored])
    assert not made.decision.beats_constant and "later rows of new groups" in " ".join(made.answer)
    assert "customer" not in [c.name for c in load_dataset(made.plan.datasets["t"].folder).columns]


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
        assert (
            times[folds.rows_of(folds.selecting(fold))].max() < times[folds.rows_of([fold])].min()
        )
    fitted, validation = cut_rows(dataset, np.arange(400), 0.85, seed=0)
    assert times[fitted].max() < times[validation].min()


def test_only_a_split_by_time_predicts_the_score_on_later_rows(tmp_path):
    """A random split lets a model learn each week's level, which later rows do not share."""
    frame = drifting(2400)
    past, future = frame[frame["date"] < "2023-07-17"], frame[frame["date"] >= "2023-07-17"]
    timed, random = (
        PlannedDecision(tmp_path / str(n), past, "regression", ["LightGBM"], None, entry, trials=1)
        for n, entry in enumerate([{}, {"time": "none"}])
    )
    true = r2_score(future["y"], timed.model().predict(future))
    honest, optimistic = (one.decision.steps[Step.BASELINE].score for one in (timed, random))
    assert honest.low < true < honest.high and true + 0.3 < optimistic.low
    assert any("with a later “date”" in line and "--time none" in line for line in timed.answer)
    assert "optimistic" not in " ".join(random.answer)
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
    """This holds for the defaults and the portfolio. The later search sees every window."""
    frame = drifting(500)
    arguments = ("regression", ["Linear", "SVM"], None, {"time": "date", "gap": 7})
    first = PlannedDecision(tmp_path / "a", frame, *arguments, trials=2)
    lines = first.predictions("tuned")
    start = pd.Timestamp(frame["date"][lines["row"][lines["fold"] == 3]].min())
    is_unknown = pd.to_datetime(frame["date"]) >= start
    second = PlannedDecision(
        tmp_path / "b",
        frame.assign(y=frame["y"].mask(is_unknown, 9 - frame["y"])),
        *arguments,
        trials=2,
    )
    for step in ("baseline", "tuned", "blend", "half_rows"):
        before, after = (one.predictions(step)["prediction"] for one in (first, second))
        assert before[lines["fold"] <= 3].equals(after[lines["fold"] <= 3])
        assert not np.allclose(before[lines["fold"] == 4], after[lines["fold"] == 4])


def test_an_early_period_without_a_positive_costs_only_a_window(tmp_path):
    frame = features(800)[0].assign(day=np.arange(800))
    frame["y"] = (frame["x0"] + frame["x1"] > 2) & ~frame["day"].between(200, 299)
    made = PlannedDecision(
        tmp_path, frame, "classification", ["Linear"], None, {"time": "day"}, trials=1
    )
    assert made.decision.testing.folds == 4 and made.decision.beats_constant
