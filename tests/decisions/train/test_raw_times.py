"""Under `time`, the raw date is used only if it helps on later rows."""

import numpy as np
import pandas as pd
import pytest

from decision_runs import PlannedDecision, rebuilt, without_tuneworth

pytestmark = pytest.mark.slow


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
    made = PlannedDecision(
        tmp_path, table, "regression", algorithms, entry=entry, trials=1, simple=True
    )
    assert made.decision.saved.hidden_times == ([] if trend else ["day"])
    predicted = without_tuneworth(made.model_path, ahead)
    assert rebuilt(made, ahead, monkeypatch) == pytest.approx(predicted)
    # The summer adds up to 50, and the trend 180.
    assert np.abs(predicted - ahead["y"]).mean() < (20 if trend else 7)
