"""A column with target leakage is refused until it is dropped or kept."""

import numpy as np
import pandas as pd
import pytest

from customer_tables import CUSTOMERS
from leaky_tables import ROWS, ordinary, prepared
from sample_tables import read_frame
from tuneworth.core.errors import UserError

REGRESSION = {"task": "regression"}


@pytest.mark.parametrize("rows", [20, 100, 5000])
def test_a_copy_of_the_target_is_found_at_any_size(tmp_path, rows):
    rng = np.random.default_rng(0)
    y, rare = rng.lognormal(size=rows), np.arange(rows) < 2
    frame = pd.DataFrame({"near": y + rng.normal(0, 0.03 * y.std(), rows), "log": np.log(y)})
    frame = frame.assign(noise=rng.normal(size=rows), Churned=y)
    with pytest.raises(UserError, match=r"--drop near log\."):
        read_frame(frame, tmp_path, **REGRESSION)
    with pytest.raises(UserError, match=r"--drop flag\."):
        read_frame(frame.assign(flag=rare * 7, Churned=rare), tmp_path)


@pytest.mark.parametrize(
    "values",
    [
        CUSTOMERS["Churned"].map({"yes": "left", "no": "stayed"}),
        (CUSTOMERS["Churned"] == "yes") + np.linspace(0, 0.5, 200),
        CUSTOMERS["joined"].fillna(CUSTOMERS["joined"][0]).where(CUSTOMERS["Churned"] == "yes"),
    ],
)
def test_target_leakage_is_found(tmp_path, values):
    with pytest.raises(UserError, match="'extra' alone predicts the target"):
        read_frame(CUSTOMERS.assign(extra=values), tmp_path)


def test_a_regression_leak_is_told_from_a_strong_feature(tmp_path):
    noise = np.random.default_rng(0).normal(0, 300, 200)
    frame = CUSTOMERS.assign(
        tax=CUSTOMERS["spend"] * 0.2, guess=CUSTOMERS["spend"] + noise
    ).dropna()
    with pytest.raises(UserError, match="'tax' alone predicts the target"):
        read_frame(frame, tmp_path, target="spend", task="regression")


def test_target_leakage_stops_until_it_is_dropped_or_kept(tmp_path):
    frame, rng = ordinary()
    left = frame["y"] > 0
    frame = frame.assign(**{"paid back": left * rng.uniform(5, 50, ROWS)}, y=left)
    with pytest.raises(UserError, match=r"--drop 'paid back'.*--keep 'paid back'"):
        prepared(tmp_path, frame)
    assert len(prepared(tmp_path, frame, drop="paid back")[0].columns) == 2
    assert len(prepared(tmp_path, frame, keep="Paid Back")[0].columns) == 3
    with pytest.raises(UserError, match="both `drop` and `keep`"):
        prepared(tmp_path, frame, drop="paid back", keep="paid back")
