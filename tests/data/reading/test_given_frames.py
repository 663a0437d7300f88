"""A caller's DataFrame is read with its own types and its index."""

from decimal import Decimal
from uuid import UUID

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import tuneworth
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


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (pd.arrays.SparseArray([0, 3, 0]), [0, 3, 0]),
        (pd.arrays.SparseArray([np.nan, 1.5, 2]), [np.nan, 1.5, 2]),
        (pd.arrays.SparseArray([True, False, False]), [True, False, False]),
        ([10**20, 5, None], [1e20, 5, np.nan]),
        ([10**20, 10**20 + 1, 5], [str(10**20), str(10**20 + 1), "5"]),
        ([Decimal("1.5"), Decimal("NaN"), Decimal(2)], [1.5, np.nan, 2]),
        (np.array([1, 2, 3], np.float16), [1.0, 2.0, 3.0]),
        ([UUID(int=1), "a", 3], [str(UUID(int=1)), "a", "3"]),
    ],
)
def test_unusual_columns_become_ordinary_ones_and_the_original_stays(cells, expected):
    given = pd.DataFrame({"a": cells}, index=[7, 7, 8])
    given.attrs["exported"] = pd.Timestamp("2024-05-01")
    before = given.copy()
    frame = given_frame(given)
    pd.testing.assert_frame_equal(frame, pd.DataFrame({"a": expected}, index=[7, 7, 8]))
    pd.testing.assert_frame_equal(given, before)
    assert (frame.attrs, given.attrs) == ({}, before.attrs)


def test_complex_numbers_are_refused():
    with pytest.raises(ValueError, match="'a' holds complex numbers"):
        given_frame(pd.DataFrame({"a": [1j, 2]}))


def test_the_model_predicts_sparse_rows_as_it_does_dense_ones():
    rng = np.random.default_rng(0)
    X = pd.get_dummies(pd.DataFrame({"size": rng.choice([*"SML"], 80)}), sparse=True)
    X["wei"] = [int(ether) * 10**18 for ether in rng.integers(1, 40, 80)]
    X["rare"] = pd.arrays.SparseArray(
        np.where(rng.random(80) < 0.7, 0, rng.random(80)), fill_value=0
    )
    dense = X.astype(dict.fromkeys(X, float))
    frame = X.assign(y=3 * dense["size_L"] + dense["wei"] / 1e19 + rng.normal(size=80) / 3)
    frame.attrs["exported"] = pd.Timestamp("2024-05-01")
    model = tuneworth.decide(frame, "y", trials=1, cores=1, algorithms=["Linear"]).model
    np.testing.assert_allclose(model.predict(X), model.predict(dense))
    assert np.corrcoef(model.predict(X), frame["y"])[0, 1] > 0.95


def test_a_list_of_targets_is_refused():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=[*"ayz"])
    with pytest.raises(ValueError, match="the target must be one column"):
        tuneworth.decide(frame, ["y", "z"])
