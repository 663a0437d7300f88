"""Amounts in different currencies never become numbers of one column."""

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
    assert any("numbers in £" in one and "10.25 €" in one for one in notes.warnings)
    new = pd.DataFrame({"fee": ["£3.50", "$3.50", "3.50"]})
    np.testing.assert_equal(RowReader(dataset.columns[-1:]).read(new)[:, 0], [3.5, np.nan, 3.5])


def test_a_column_of_mixed_currencies_is_not_numbers(tmp_path):
    _, notes = read_frame(with_fees(20), tmp_path)
    assert "fee" in notes.left_out
    assert sum("mixes currencies" in one for one in notes.warnings) == 1


@pytest.mark.parametrize("foreign_rows", [2, 20])
def test_a_target_of_mixed_currencies_is_refused(tmp_path, foreign_rows):
    with pytest.raises(UserError, match=r"must be numbers in £.*10\.25 €"):
        read_frame(with_fees(foreign_rows), tmp_path, target="fee", task="regression")
