"""This module drops the rows that are not observations: repeated headers, and final totals."""

import math
from contextlib import suppress

import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import tidy_name
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.dataset import Array
from tuneworth.data.reading.raw_table import RawTable

_FOOTER_ROWS = 5
_COLUMNS_CHECKED = 12
_SUMS = r"(?i)(grand |sub)?(totals?|sum)\b.{0,20}"
_MEANS = r"(?i)(average|mean)\b.{0,20}"


def drop_repeated_headers(table: RawTable, target: str) -> None:
    """Drop the rows that repeat the header, as they do when files have been concatenated."""
    frame = table.frame
    if frame[target].dtype != "str":
        return
    repeats = [
        row
        for row, cells in frame[frame[target].str.strip() == target].iterrows()
        if all(
            tidy_name(cell) in (name, "", name.rpartition(".")[0]) for name, cell in cells.items()
        )
        and sum(tidy_name(cell) == name for name, cell in cells.items()) > 1
    ]
    if repeats:
        table.warnings.append(f"row {repeats[0]} repeats the header. Such rows are left out.")
        table.leave_out(repeats, "repeating the header")


def drop_total_rows(table: RawTable, reader: ColumnReader) -> None:
    """Drop any of the last rows whose numbers are the sums or means of the rows above.

    A label such as "Total" is not enough, and only causes a warning.
    """
    numbers = _numeric_columns(table.frame, reader)
    for row in table.frame.index[-_FOOTER_ROWS:]:
        cells = table.frame.loc[row].iloc[:2].astype("str").str.strip()
        sums, means = (cells[cells.str.fullmatch(pattern)].tolist() for pattern in (_SUMS, _MEANS))
        above = numbers.loc[table.frame.index[table.frame.index < row]]
        # A column that is nearly all zeros often ends with its own sum by chance.
        row_values = numbers.loc[row][(above.fillna(0) != 0).sum() > 2].dropna()
        totals = above.mean() if means else above.sum()
        matches = sum(_is_rounded(value, totals[name]) for name, value in row_values.items())
        if matches > len(row_values) / 2 and matches >= (1 if sums or means else 2):
            what = "means" if means else "totals"
            table.warnings.append(f"row {row} holds the columns' {what}, and is left out.")
            table.leave_out([row], "of totals")
        elif sums:
            table.warnings.append(
                f"row {row} is headed {sums[0]!r}, but its numbers are not the totals, so it is "
                "kept. Remove it if it is no observation."
            )


def _numeric_columns(frame: pd.DataFrame, reader: ColumnReader) -> pd.DataFrame:
    """Return the values of the first few columns that have a number in the last rows."""
    found: dict[str, Array] = {}
    for name in frame:
        if (
            len(found) < _COLUMNS_CHECKED
            and frame[name].tail(_FOOTER_ROWS).astype("str").str.contains(r"\d").any()
        ):
            # If the column is used, the error is raised when it is read as a feature.
            with suppress(UserError):
                found[name] = reader.numbers(reader.clean(frame[name]))[0]
    return pd.DataFrame(found, frame.index)


def _is_rounded(shown: float, exact: float) -> bool:
    """Return whether `shown` equals `exact` rounded to some number of decimals."""
    if not math.isfinite(exact):
        return False
    return any(math.isclose(shown, round(exact, digits), rel_tol=1e-6) for digits in range(8))
