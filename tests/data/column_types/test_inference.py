"""Each column becomes numbers, dates or categories, as its author meant it."""

import numpy as np
import pandas as pd
import pytest

from cell_tables import LONG, TABLE, cycled, saved
from customer_tables import CUSTOMERS, with_cell
from point_tables import LABELLED, POINTS
from sample_tables import read, read_frame
from tuneworth.core.errors import UserError
from tuneworth.data.raw.steps import raw_rows_step
from tuneworth.models.encoding import paper_encoder


def test_one_value_has_one_spelling_and_utf_8_is_utf_8(tmp_path):
    frame = LABELLED.assign(
        word=["\u00e9", "e\u0301", "≤50K", "m²"] * 30, count=["１２", "12", "3", "４.５"] * 30
    )
    dataset, _ = read_frame(frame, tmp_path)
    assert dataset.columns[2].levels == ["m²", "é", "≤50K"]
    assert dataset.X[:4, 3].tolist() == [12, 12, 3, 4.5]
    np.testing.assert_array_equal(raw_rows_step(dataset).transform(frame), dataset.X)


def test_codes_that_are_equal_as_numbers_stay_apart(tmp_path):
    codes = ["1.1", "1.10", "2.1"] * 40
    dataset, _ = read_frame(
        POINTS.assign(part=sorted(codes), Churned=codes), tmp_path, categorical=["part"]
    )
    assert dataset.labels == dataset.columns[2].levels == ["1.1", "1.10", "2.1"]


@pytest.mark.parametrize(
    "rents", [range(1000, 2200, 10), [*range(5, 1190, 10), 7100]], ids=["large", "mixed"]
)
def test_points_between_thousands_reach_a_saved_model_by_any_way(tmp_path, rents):
    frame = LABELLED.assign(rent=[f"{rent:,}".replace(",", ".") for rent in rents])
    frame.to_csv(path := tmp_path / "t.csv", sep=";", decimal=",", index=False)
    dataset, _ = read(path)
    assert dataset.X[:, 2].tolist() == list(rents)
    for options in ({}, {"dtype": str}, {"decimal": ",", "thousands": "."}):
        raw = pd.read_csv(path, sep=";", **options)
        np.testing.assert_array_equal(raw_rows_step(dataset).transform(raw), dataset.X)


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
def test_measurements_are_numbers(tmp_path, suffix, cells, values):
    np.testing.assert_allclose(read_x(tmp_path, suffix, cells)[0], values)


@pytest.mark.parametrize(
    ("cells", "setting", "readings"),
    [
        (["1,234", "2,500"], "decimal", {".": 1234, ",": 1.234}),
        (["1.234", "2.500"], "decimal", {".": 1.234, ",": 1234}),
        (["01/02/1970", "03/04/1970"], "day_first", {True: 31, False: 1}),
    ],
)
def test_ambiguity_names_the_cell_and_the_setting(tmp_path, cells, setting, readings):
    frame = pd.DataFrame({"x": cells * 15, "Churned": [0, 1, 1] * 10})
    frame.to_csv(path := tmp_path / "t.csv", sep=";", index=False)
    with pytest.raises(UserError, match=f"'x', row 2: '{cells[0]}'.*`{setting}:"):
        read(path)
    for value, expected in readings.items():
        assert read(path, **{setting: value})[0].X[0, 0] == expected


def test_other_columns_settle_a_doubtful_decimal_mark(tmp_path):
    frame = pd.DataFrame({"x": ["1.234", "2.500"] * 15, "z": "0,5", "Churned": [0, 1, 1] * 10})
    assert read_frame(frame, tmp_path)[0].X[0, 0] == 1234


def test_a_stray_word_is_reported_with_its_row_and_counts_as_missing(tmp_path):
    frame = with_cell("spend", 40, "about 12")
    dataset, notes = read_frame(frame, tmp_path)
    assert dataset.columns[1].kind == "number"
    assert np.flatnonzero(np.isnan(dataset.X[:, 1])).tolist() == [3, 40]
    assert "'about 12' in row 42" in notes.warnings[0]
    assert read_frame(frame, tmp_path, missing=["about 12"])[1].warnings == []


def test_few_numbers_and_a_word_are_levels(tmp_path):
    dataset, notes = read_frame(CUSTOMERS.assign(kids=["0", "1", "2", "3+"] * 50), tmp_path)
    assert dataset.columns[-1].levels == ["0", "1", "2", "3+"]
    assert "'3+' in row 5" in notes.warnings[0]


@pytest.mark.parametrize("tick", [1, "yes"])
def test_a_tick_or_blank_column_survives_imputation(tmp_path, tick):
    dataset, _ = read_frame(CUSTOMERS[["Churned"]].assign(ticked=[tick, None] * 100), tmp_path)
    ticked, blank = paper_encoder(dataset, "none").fit_transform(dataset.X)[:2]
    assert ticked.tolist() != blank.tolist()


def test_codes_and_own_missing_values(tmp_path):
    frame = CUSTOMERS.assign(plan=[10, 2, 2, -99] * 50)
    dataset, _ = read_frame(frame, tmp_path, categorical=["PLAN"], missing=[-99])
    assert dataset.columns[-1].levels == [2, 10]
    np.testing.assert_array_equal(dataset.X[:4, -1], [1, 0, 0, np.nan])
