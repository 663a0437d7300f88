"""Values in different units or currencies never become numbers of one column."""

import numpy as np
import pandas as pd
import pytest

from sample_tables import customers, read_frame
from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import RowReader

AMOUNTS = np.arange(60) * 1.5 + 10.25


def with_fees(foreign_rows):
    fees = [f"{x} €" if row < foreign_rows else f"£{x}" for row, x in enumerate(AMOUNTS)]
    return customers().assign(fee=fees)


def test_a_few_amounts_in_another_currency_are_missing_in_training_and_later(tmp_path):
    dataset, notes = read_frame(with_fees(2), tmp_path)
    np.testing.assert_equal(dataset.X[:, -1], [np.nan, np.nan, *AMOUNTS[2:]])
    assert any("numbers in £" in warning and "10.25 €" in warning for warning in notes.warnings)
    new = pd.DataFrame({"fee": ["£3.50", "$3.50", "3.50"]})
    np.testing.assert_equal(RowReader(dataset.columns[-1:]).read(new)[:, 0], [3.5, np.nan, 3.5])


def test_a_column_of_mixed_currencies_is_not_numbers(tmp_path):
    _, notes = read_frame(with_fees(20), tmp_path)
    assert notes.left_out == {"fee": "mixes currencies"}
    assert sum("mixes currencies" in warning for warning in notes.warnings) == 1


@pytest.mark.parametrize(
    ("kind", "formats"), [("units", ["{} kg", "{} lb"]), ("currencies", ["${:.2f}", "¥{:.0f}"])]
)
def test_mixed_units_and_mixed_currencies_are_worded_alike(tmp_path, kind, formats):
    cells = [formats[row % 2].format(amount) for row, amount in enumerate(AMOUNTS)]
    _, notes = read_frame(customers().assign(x=cells), tmp_path)
    assert notes.describe_columns_left_out() == f"“x” (mixes {kind})"
    assert notes.warnings == [
        f"column 'x' mixes {kind}, so it is not read as numbers: {cells[0]!r} in row 2, "
        f"{cells[1]!r} in row 3. Convert its values to one of them."
    ]
    _, notes = read_frame(customers().assign(x=cells), tmp_path, drop="x")
    assert (notes.left_out, notes.warnings) == ({"x": f"mixes {kind}"}, [])


@pytest.mark.parametrize(
    "cells",
    [[f"{row}{'AB'[row % 2]}" for row in range(60)], ["2 kg", "5 lb", "9 lb"] * 20],
    ids=["codes", "few values"],
)
def test_codes_and_a_few_values_with_units_are_not_called_mixed(tmp_path, cells):
    _, notes = read_frame(customers().assign(x=cells), tmp_path)
    assert not notes.warnings and "mixes" not in notes.describe_columns_left_out()


@pytest.mark.parametrize("foreign_rows", [2, 20])
def test_a_target_of_mixed_currencies_is_refused(tmp_path, foreign_rows):
    with pytest.raises(UserError, match=r"must be numbers in £.*10\.25 €"):
        read_frame(with_fees(foreign_rows), tmp_path, target="fee", task="regression")
