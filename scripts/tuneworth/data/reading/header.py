"""This module finds the header among a file's first rows."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import tidy_name
from tuneworth.data.reading.column_names import unique_names
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import FileLayout

HEAD_ROWS = 100  # The header is sought among this many rows.
Rows = list[list[str]]


class HeaderRow(NamedTuple):
    """A HeaderRow holds the column names, and says where the data starts."""

    names: list[str]
    row: int  # This is the last row before the data, counted from 1, or 0 if there is none.
    titles: int  # This many rows above the header are not blank.

    def table(self, frame: pd.DataFrame, options: DatasetOptions, **layout: Any) -> RawTable:
        """Return the raw table of `frame`, with this header row recorded in its layout."""
        layout = layout if options.header is False else dict(layout, header_row=self.row)
        left_out = Counter({"above the header": self.titles} if self.titles else {})
        return RawTable(frame, FileLayout(**layout), rows_left_out=left_out)


def mentions_target(row: list[str], options: DatasetOptions) -> bool:
    """Return whether a row has several cells, of which one is the target's name."""
    target = tidy_name(options.target).casefold()
    return (
        options.header is not False
        and _count_filled(row) > 1
        and any(tidy_name(cell).casefold() == target for cell in row)
    )


def find_header(rows: Rows, options: DatasetOptions) -> HeaderRow:
    """Return the header of a file with these first rows, or raise a UserError if it has none."""
    position = _header_position(rows, options)
    titles = sum(map(bool, map(_count_filled, rows[:position])))
    if options.header is False:
        return HeaderRow(
            [str(number + 1) for number in range(len(rows[position]))], position, titles
        )
    if not (options.header or options.header_row) and _looks_like_data(
        rows[position], rows, options
    ):
        raise UserError(
            f"the file seems to have no header: row {position + 1} looks like the others. Set "
            "`header: false`, and the columns are named 1, 2, and so on. Or else set `header: "
            "true`."
        )
    return HeaderRow(unique_names(rows[position]), position + 1, titles)


def _looks_like_data(names: list[str], rows: Rows, options: DatasetOptions) -> bool:
    """Return whether most names, including the target's, could be values of their columns."""
    others = np.array([row for row in rows if len(row) == len(names) and row != names], object)
    numbers = pd.to_numeric(pd.Series(names), errors="coerce")
    steps = numbers.dropna().diff().dropna()
    if not others.size or (len(steps) > 1 and steps.nunique() == 1 and steps.iloc[0] > 0):
        return False  # The columns are called 0, 1, 2 or 2021, 2022, 2023.
    alike, target = (others == np.array(names, object)).any(axis=0), tidy_name(options.target)
    for position, number in numbers.dropna().items():
        values = pd.to_numeric(pd.Series(others[:, position]), errors="coerce")
        alike[position] |= values.min() <= number <= values.max()
    is_named = any(
        tidy_name(name).casefold() == target.casefold() and not alike[position]
        for position, name in enumerate(names)
    )
    filled = [alike[position] for position, name in enumerate(names) if name.strip()]
    return 2 * sum(filled) > len(filled) and not is_named


def _header_position(rows: Rows, options: DatasetOptions) -> int:
    """Return the index of the fullest row that names the target, or else of the first full row."""
    if not any(map(_count_filled, rows)):
        raise UserError("the file is empty.")
    if options.header_row:
        if options.header_row > len(rows):
            raise UserError(f"`header_row` is {options.header_row}, past the last row.")
        return options.header_row - 1
    widest = max(map(_count_filled, rows))
    full = [position for position, row in enumerate(rows) if 2 * _count_filled(row) > widest]
    named = [position for position in full if mentions_target(rows[position], options)]
    # A title such as "Target:,Churned" is followed by a fuller row that names the target too.
    return max(named, key=lambda position: _count_filled(rows[position]), default=full[0])


def count_head_rows(options: DatasetOptions) -> int:
    """Return how many rows must be read to find the header."""
    return HEAD_ROWS + (options.header_row or 0)


def _count_filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
