"""Labels keep their values and types, and no row is dropped without the user being told."""

import numpy as np
import pandas as pd
import pytest

from cell_tables import LONG, NOISE, saved
from customer_tables import CUSTOMERS, with_cell
from point_tables import POINTS, said
from sample_tables import customers, read, read_frame
from tuneworth.core.errors import UserError


@pytest.mark.parametrize("word", ["NA", "n/a", "null"])
def test_the_user_says_whether_a_doubtful_word_is_a_class(tmp_path, word):
    frame = customers().assign(Churned=["EMEA", "LATAM", word] * 20)
    with pytest.raises(UserError, match=f"'{word}' in row 4.*20 row.*`categorical`.*`missing`"):
        read_frame(frame, tmp_path)
    assert read_frame(frame, tmp_path, categorical="Churned")[0].labels == ["EMEA", "LATAM", word]
    assert len(read_frame(frame, tmp_path, missing=word)[0].y) == 40


@pytest.mark.parametrize("classes", [["0", "1"], ["yes", "no"]])
def test_na_among_numbers_or_yes_and_no_is_missing(tmp_path, classes):
    _, notes = read_frame(customers().assign(Churned=[*classes, "NA"] * 20), tmp_path)
    assert notes.rows_left_out == {"with no target": 20}


def test_a_class_called_na_is_named_and_can_be_kept(tmp_path):
    frame = POINTS.assign(Churned=["NA", "EU", "APAC", ""] * 30)
    with pytest.raises(UserError, match=r"'NA' in row 2.*`categorical`"):
        said(frame, tmp_path)
    dataset, notes = read_frame(frame, tmp_path, categorical=["Churned"])
    assert (dataset.labels, sum(notes.rows_left_out.values())) == (["APAC", "EU", "NA"], 30)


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


def test_a_targets_unit_is_kept(tmp_path):
    dataset, notes = read(saved(tmp_path, "csv", Churned=["6h", "1d 12h"]), task="regression")
    assert (dataset.y[:2].tolist(), notes.target_unit) == ([0.25, 1.5], "days")
    assert "in days" in notes.warnings[0]
    dataset, notes = read(saved(tmp_path, "csv", Churned=["6 kg", "7 kg"]), task="regression")
    assert (dataset.y[:2].tolist(), notes.target_unit) == ([6, 7], "kg")


def test_rows_without_a_target_are_dropped_and_counted(tmp_path):
    dataset, notes = read_frame(with_cell("Churned", [4, 9], ["", "N/A"]), tmp_path)
    np.testing.assert_array_equal(dataset.X[:, 0], CUSTOMERS["âge"].drop([4, 9]))
    assert sum(notes.rows_left_out.values()) == 2
    assert "first row 6" in notes.warnings[0]
