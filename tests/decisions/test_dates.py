"""Dates give calendar features."""

import numpy as np
import pandas as pd
import pytest

from decision_runs import PlannedDecision

pytestmark = pytest.mark.slow


def test_dates_give_their_weekday_month_and_hour(tmp_path):
    rng = np.random.default_rng(0)
    moments = pd.Series(
        pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 30_000, 700), "h")
    )
    y = 3 * (moments.dt.day_of_week == 2) + 2 * (moments.dt.month == 7) + moments.dt.hour / 10
    frame = pd.DataFrame({"when": moments.dt.strftime("%d.%m.%Y %H:%M"), "y": y})
    made = PlannedDecision(
        tmp_path, frame, "regression", ["Linear"], None, {"time": "when"}, trials=1
    )
    new = pd.DataFrame({"when": ["01.07.2026 20:00", "02.01.2026 00:00"]})  # a Wednesday, a Friday
    assert made.model().predict(new) == pytest.approx([7, 0], abs=0.15)
