"""A caller's DataFrame is read with its own types and its index."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from cell_tables import LONG, NOISE, ROWS, TABLE, save_frame
from sample_tables import read
from tuneworth.data.raw.steps import raw_rows_step
from tuneworth.data.reading.given_frames import given_frame


def test_a_frame_of_another_library_is_taken(tmp_path):
    other = pa.table({"a": NOISE, "x": [*LONG, None] * 15, "Churned": TABLE["Churned"]})
    save_frame(given_frame(other), "Churned", tmp_path / "t.parquet")
    dataset, _ = read(tmp_path / "t.parquet")
    np.testing.assert_array_equal(dataset.X[:4, 1], [0, 1, 2, np.nan])
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(other), dataset.X)
    with pytest.raises(TypeError, match="named columns, not ndarray"):
        given_frame(dataset.X)


@pytest.mark.parametrize("name", ["day", None])
@pytest.mark.parametrize("times", [pd.date_range, pd.period_range])
def test_a_time_in_the_index_is_a_column(tmp_path, times, name):
    frame = TABLE.set_axis(times("1970-01-01", periods=ROWS, freq="D", name=name))
    save_frame(given_frame(frame), "Churned", tmp_path / "t.parquet")
    dataset, _ = read(tmp_path / "t.parquet", time=name or "index")
    assert dataset.split_by.tolist() == list(range(ROWS))
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(frame), dataset.X)


def test_another_index_is_a_column_only_if_it_is_named():
    frame = TABLE.rename_axis("patient")
    assert list(given_frame(frame)) == ["a", "Churned"]
    assert list(given_frame(frame, named=["patient"])) == ["a", "Churned", "patient"]
