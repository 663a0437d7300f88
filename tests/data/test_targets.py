"""A target's values become classes or a quantity, and labels return as they were given."""

import numpy as np
import pandas as pd
import pytest

from cell_tables import LONG, NOISE, saved
from customer_tables import CUSTOMERS, with_cell
from point_tables import MEASURED, POINTS, said
from sample_tables import read, read_frame
from tuneworth.core.errors import UserError
from tuneworth.data.settings import DatasetOptions
from tuneworth.sources.survey import survey

REGRESSION = {"task": "regression"}


def test_a_tiny_target_is_named(tmp_path):
    assert said(MEASURED, tmp_path, **REGRESSION) == ""
    assert "scale is tiny" in said(
        MEASURED.assign(Churned=MEASURED["Churned"] / 1e5), tmp_path, **REGRESSION
    )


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


def test_rows_without_a_target_are_dropped_and_counted(tmp_path):
    dataset, notes = read_frame(with_cell("Churned", [4, 9], ["", "N/A"]), tmp_path)
    np.testing.assert_array_equal(dataset.X[:, 0], CUSTOMERS["âge"].drop([4, 9]))
    assert sum(notes.rows_left_out.values()) == 2
    assert "first row 6" in notes.warnings[0]


@pytest.mark.parametrize(
    ("cycle", "options", "labels", "positive"),
    [
        (["a", "b", "b", "b"], {}, ["a", "b"], 0),
        (["a", "b", "b", "b"], {"positive": "B"}, ["a", "b"], 1),
        (["Yes", "Yes", "yes", "No"], {"positive": True}, ["No", "Yes"], 1),
        (["TRUE", "true", "True", "False"], {}, [False, True], 0),
        (["1.0", "1", "1", "0"], {"positive": 1}, [0, 1], 1),
        (["+", "-", "-", "-"], {}, ["+", "-"], 0),
        (["None", "Mild", "Severe", "None"], {}, ["Mild", "None", "Severe"], None),
    ],
)
def test_labels_and_the_positive_class(tmp_path, cycle, options, labels, positive):
    dataset, _ = read_frame(CUSTOMERS.assign(Churned=cycle * 50), tmp_path, **options)
    assert (repr(dataset.labels), dataset.positive, len(dataset.y)) == (repr(labels), positive, 200)
