"""Values mean what the user meant, and labels return as they were given."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from sample_tables import read
from tuneworth.core.errors import UserError
from tuneworth.data.given_frames import given_frame, save_frame
from tuneworth.data.raw_rows import raw_rows_step
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.survey import survey

ROWS = 60
NOISE = np.random.default_rng(0).normal(size=ROWS).round(3)
TABLE = pd.DataFrame({"a": NOISE, "Churned": np.resize(["p", "q", "q", "p", "q", "p", "q"], ROWS)})
LONG = [2**60, 2**60 + 1, 2**60 + 2]
REGRESSION = {"task": "regression"}


def cycled(cells):
    return pd.Series(cells).iloc[np.arange(ROWS) % len(cells)].reset_index(drop=True)


def saved(folder, suffix, **columns):
    frame = TABLE.assign(**{name: cycled(cells) for name, cells in columns.items()})
    path = folder / f"t.{suffix}"
    frame.to_csv(path, index=False) if suffix == "csv" else save_frame(frame, "Churned", path)
    return path


def read_x(folder, suffix, cells, **options):
    """The column x, which a saved model must read alike."""
    dataset, notes = read(saved(folder, suffix, x=cells), **options)
    rows = TABLE.assign(x=cycled(cells))
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(rows), dataset.X)
    return dataset.X[: len(cells), 1], dataset.columns[1], " ".join(notes.warnings)


@pytest.mark.parametrize(
    ("suffix", "cells", "options", "levels"),
    [
        ("csv", ["00501", "10001", "94110"], {}, ["00501", "10001", "94110"]),
        ("parquet", ["94110", "10001"], {}, ["10001", "94110"]),
        ("parquet", ["NA", "EU", "None", None], {}, ["EU", "NA", "None"]),
        ("csv", ["NA", "EU", "AS"], {}, ["AS", "EU"]),
        ("csv", LONG, {}, list(map(str, LONG))),
        ("parquet", LONG, {"categorical": ["x"]}, list(map(str, LONG))),
        ("parquet", pd.array([*LONG, None], "Int64"), {}, list(map(str, LONG))),
        ("csv", ["Red", "red", "red", "blue"], {}, ["blue", "red"]),
        ("csv", ["Red", "red", "blue"], {"categorical": ["x"]}, ["Red", "blue", "red"]),
        ("csv", ["AA", "Aa", "aa", "--"], {}, ["--", "AA", "Aa", "aa"]),
        ("csv", ["La\u00a0Paz", "La Paz", "\u200bLima"], {}, ["La Paz", "Lima"]),
        ("csv", ["5H", "5D", "7S", "2C"], {}, ["2C", "5D", "5H", "7S"]),
        ("csv", ["5k", "7k", "12k", "800"], {}, ["12k", "5k", "7k", "800"]),
        ("csv", ["5 kg", "7 lb", "8 kg", "9 lb"], {}, ["5 kg", "7 lb", "8 kg", "9 lb"]),
    ],
)
def test_codes_are_levels(tmp_path, suffix, cells, options, levels):
    assert read_x(tmp_path, suffix, cells, **options)[1].levels == levels


@pytest.mark.parametrize(
    ("suffix", "cells", "values"),
    [
        ("csv", ["7", "07", "12"], [7, 7, 12]),
        ("parquet", ["7", "?", "12"], [7, np.nan, 12]),
        ("parquet", ["7.5", "NA", "12"], [7.5, np.nan, 12]),
        ("csv", ["88.7 bhp", "1,200 BHP", "90bhp", "null bhp"], [88.7, 1200, 90, np.nan]),
        ("csv", ["1\u202f200", "3\u00a0€"], [1200, 3]),
        ("csv", ["1,5 m²", "20 m²", "-3 m²", "4"], [1.5, 20, -3, 4]),
        ("csv", ["2h 24m", "12h", "36 mins", "1d 6h", "0"], [0.1, 0.5, 0.025, 1.25, 0]),
        ("csv", ["0 days 06:00:00", "1,5h", "2 Weeks", "36:00:00"], [0.25, 0.0625, 14, 1.5]),
        ("csv", ["1970-01-02-06:00:00", "1970-01-03_12:00:00"], [1.25, 2.5]),
        ("csv", ["1970-01-02T06:00:00-06:00", "1970-01-03T12:00:00Z"], [1.5, 2.5]),
    ],
)
def test_quantities_are_numbers(tmp_path, suffix, cells, values):
    np.testing.assert_allclose(read_x(tmp_path, suffix, cells)[0], values)


def test_a_new_row_in_another_unit_is_not_taken_for_the_old_one(tmp_path):
    dataset, _ = read(saved(tmp_path, "csv", x=["5 g", "7 g"]))
    with pytest.warns(UserWarning, match="numbers in g, but 1 cell.* '2 kg'"):
        X = raw_rows_step(dataset).transform(pd.DataFrame({"a": 0, "x": ["2 kg", "3g", "4"]}))
    np.testing.assert_array_equal(X[:, 1], [np.nan, 3, 4])


@pytest.mark.parametrize(
    ("cells", "stand_ins"),
    [
        ([*NOISE[:50], -999], [-999]),
        ([1, 2, 3, 4, 5, 99, -99], [-99, 99]),
        ([0, 90_000, 20_000, -999], [-999]),
        ([*NOISE[:12], -200], [-200]),
        ([*NOISE[:50], -200], []),
        ([0, 20, 60, 99], []),
        ([0, 1, 2, 50], []),
    ],
)
def test_a_stand_in_is_a_gap_with_a_marker(tmp_path, cells, stand_ins):
    given = cycled([*cells, np.nan])
    dataset, _ = read(path := saved(tmp_path, "csv", x=given))
    expected = [NOISE, given.mask(given.isin(stand_ins)), *(given == one for one in stand_ins)]
    np.testing.assert_array_equal(dataset.X, np.column_stack(expected))
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(pd.read_csv(path)), dataset.X)
    np.testing.assert_array_equal(read(path, keep=["x"])[0].X, np.column_stack([NOISE, given]))


def test_a_stand_in_for_the_target_is_asked_about(tmp_path):
    path = saved(tmp_path, "csv", Churned=[*NOISE[:19], -999])
    with pytest.raises(UserError, match=r"-999 in 3 row.*first row 21.*`missing`.*`keep`"):
        read(path, **REGRESSION)
    assert len(read(path, missing=[-999], **REGRESSION)[0].y) == ROWS - 3
    assert read(path, keep=["Churned"], **REGRESSION)[0].y.min() == -999
    assert read(saved(tmp_path, "csv", Churned=[0, *NOISE[:19] + 50]), **REGRESSION)[0].y.min() == 0


@pytest.mark.parametrize(
    ("suffix", "cells", "labels"),
    [
        ("csv", ["Churn", "churn", "churn", "stay"], ["churn", "stay"]),
        ("csv", ["AA", "Aa", "aa"], ["AA", "Aa", "aa"]),
        ("csv", LONG, LONG),
        ("csv", ["007", "010", "120"], ["007", "010", "120"]),
        ("csv", ["10%", "20%"], ["10%", "20%"]),
        ("csv", ["0.0", "1.0"], [0.0, 1.0]),
        ("csv", ["-1", "+1", None], [-1, 1]),
        ("parquet", pd.array([*LONG, None], "Int64"), LONG),
        ("parquet", ["1", "0"], ["0", "1"]),
        ("parquet", [1.0, 0.0], [0.0, 1.0]),
        ("parquet", pd.Categorical([2, 1]), [1, 2]),
        ("parquet", pd.Categorical(["2", "1"]), ["1", "2"]),
        ("parquet", [True, False], [False, True]),
        ("parquet", ["true", "false"], ["false", "true"]),
        ("parquet", [" >50K", " <=50K"], [" <=50K", " >50K"]),
        ("parquet", ["NA", "EU", None], ["EU", "NA"]),
    ],
)
def test_labels_keep_their_value_and_type(tmp_path, suffix, cells, labels):
    path = saved(tmp_path, suffix, Churned=cells)
    dataset, _ = read(path)
    assert repr(dataset.labels) == repr(labels)
    (tmp_path / "test").mkdir()
    test = saved(tmp_path / "test", suffix, Churned=cells, a=NOISE + 10)
    assert read(path, test_path=str(test))[0].y.tolist() == dataset.y.tolist() * 2


@pytest.mark.parametrize(("suffix", "cells"), [("csv", ["01", "02", "10"]), ("parquet", [*"123"])])
def test_numbers_that_are_written_as_names_are_classes(tmp_path, suffix, cells):
    found = survey(saved(tmp_path, suffix, Churned=cells), DatasetOptions(target="Churned"))
    assert found.summary.labels == cells


def test_a_targets_unit_is_kept(tmp_path):
    dataset, notes = read(saved(tmp_path, "csv", Churned=["6h", "1d 12h"]), **REGRESSION)
    assert (dataset.y[:2].tolist(), notes.target_unit) == ([0.25, 1.5], "days")
    assert "in days" in notes.warnings[0]
    dataset, notes = read(saved(tmp_path, "csv", Churned=["6 kg", "7 kg"]), **REGRESSION)
    assert (dataset.y[:2].tolist(), notes.target_unit) == ([6, 7], "kg")


def test_stata_and_feather_are_read_and_other_formats_are_named(tmp_path):
    TABLE.to_stata(tmp_path / "t.dta", write_index=False)
    TABLE.to_feather(tmp_path / "t.feather")
    for name in ("t.dta", "t.feather"):
        dataset, _ = read(tmp_path / name)
        assert (dataset.X[:, 0].tolist(), dataset.labels) == (NOISE.tolist(), ["p", "q"])
    (tmp_path / "t.sav").write_bytes(b"$FL2\0")
    with pytest.raises(UserError, match=r"an SPSS file.*as CSV or Parquet"):
        read(tmp_path / "t.sav")


def test_columns_may_be_aligned_by_spaces_and_tabs_at_once(tmp_path):
    lines = [f'{20 + x:4.1f}   {n % 4}  {x:7.3f}\t"make {n % 3}"\n' for n, x in enumerate(NOISE)]
    (path := tmp_path / "t.data").write_text("".join(lines))
    with pytest.raises(UserError, match="`header: false`"):
        read(path, target=1, **REGRESSION)
    dataset, _ = read(path, target=1, header=False, keep=3, **REGRESSION)
    assert (dataset.X[:, 1].tolist(), len(dataset.columns[2].levels)) == (NOISE.tolist(), 3)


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
