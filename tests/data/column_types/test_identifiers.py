"""Columns that only name or number the rows are left out."""

import numpy as np
import pandas as pd
import pytest

from customer_tables import CUSTOMERS
from leaky_tables import prepared
from point_tables import LABELLED
from sample_tables import read, read_frame
from tuneworth.data.raw.steps import raw_rows_step
from tuneworth.data.settings import DatasetOptions
from tuneworth.sources.inspection import inspect_file
from tuneworth.store.changes import data_digest


def test_times_of_day_and_years_are_features_and_vouchers_are_not(tmp_path):
    minutes = np.random.default_rng(0).permutation(1440)[:120]
    frame = LABELLED.assign(
        start=[f"{minute // 60}:{minute % 60:02}" for minute in minutes],
        year=range(1900, 2020),
        voucher=[f"{'KX ' * (row % 4 == 0)}{10_000 + 977 * row}" for row in range(120)],
    )
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    found = inspect_file(path, DatasetOptions(target="Churned"))
    assert (list(found.identifiers), found.summary.warnings) == (["voucher"], [])
    dataset, _ = read(path, drop=["voucher"])
    assert dataset.X[:, 2] == pytest.approx(minutes / 1440)
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(frame), dataset.X)


@pytest.mark.parametrize("values", [[f"C{n}" for n in range(200)], range(1000, 1200)])
def test_identifiers(tmp_path, values):
    assert "identifier" in read_frame(CUSTOMERS.assign(extra=values), tmp_path)[1].left_out["extra"]


def test_identifiers_are_left_out_by_name_and_few_distinct_numbers_are_none(tmp_path):
    rng = np.random.default_rng(0)
    height = 160 + rng.permutation(27)[:25]
    frame = pd.DataFrame({"line": range(25), "age": range(31, 56), "height": height})
    frame = frame.assign(name=[f"n{n}" for n in range(25)], y=height + rng.normal(size=25))
    dataset, notes, found = prepared(tmp_path, frame)
    assert [column.name for column in dataset.columns] == ["age", "height"]
    assert all(f"“{name}”" in notes.describe_columns_left_out() for name in ("line", "name"))
    dropped = prepared(tmp_path, frame, drop=["line", "name"])[2]
    assert data_digest(found.folder) == data_digest(dropped.folder)
    assert prepared(tmp_path, frame, keep="line")[0].columns[0].name == "line"
