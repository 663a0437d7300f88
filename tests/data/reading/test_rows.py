"""Repeated headers, totals and remarks are not taken for observations."""

import pandas as pd
import pytest

from customer_files import CSV, FRAME, assert_is_the_table
from point_tables import MEASURED
from sample_tables import read, read_frame

REGRESSION = {"task": "regression"}


@pytest.mark.parametrize(
    ("label", "values", "rows"),
    [
        ("Average", MEASURED.iloc[0] + 0.5, 121),
        ("Total", MEASURED.iloc[0] + 0.5, 121),
        ("Average", MEASURED.mean().round(2), 120),
        ("Summe", MEASURED.sum().round(3), 120),
        ("", MEASURED.sum().round(1), 120),
    ],
)
def test_a_row_of_totals_is_one_whose_numbers_are_the_totals(tmp_path, label, values, rows):
    frame = pd.concat([MEASURED, values.to_frame().T])
    frame.insert(0, "grade", ["Good", "Poor"] * 60 + [label])
    dataset, notes = read_frame(frame, tmp_path, **REGRESSION)
    assert (len(dataset.y), sum(notes.rows_left_out.values())) == (rows, 121 - rows)


def test_repeated_headers_totals_and_remarks_are_left_out_and_reported(tmp_path):
    lines = CSV.splitlines()
    rows = [
        *lines[:30],
        lines[0],
        *lines[30:],
        f"Total,{FRAME['spend'].sum():.2f},,,,26",
        "Source: our shop",
    ]
    (tmp_path / "t.csv").write_text("\n".join(rows), encoding="utf-8")
    dataset, notes = read(tmp_path / "t.csv")
    assert_is_the_table(dataset)
    said = " ".join(notes.warnings)
    assert (
        "row 31 repeats" in said and "row 63 holds the columns' totals" in said and "row 64" in said
    )
    assert notes.rows_left_out == {"repeating the header": 1, "of totals": 1, "of a single cell": 1}
