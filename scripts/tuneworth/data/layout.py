"""Where the header is among a file's first rows, and what the columns are called."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from tuneworth.core.errors import UserError, match_name
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Reading

HEAD_ROWS = 100  # the header is sought among these
Rows = list[list[str]]


@dataclass
class Table:
    frame: pd.DataFrame  # indexed by the row numbers that a spreadsheet shows
    reading: Reading = field(default_factory=Reading)
    warnings: list[str] = field(default_factory=list)


def tidy_name(name: Any) -> str:
    return unicodedata.normalize("NFC", str(name)).strip()


def find_column(name: Any, columns: Iterable[str], role: str) -> str:
    return match_name(tidy_name(name), columns, f"{role} column")


def column_names(header: Iterable[Any]) -> list[str]:
    """Distinct names. Blank and repeated ones become what pandas.read_csv calls them."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header):
        name = first = tidy_name(cell) or f"Unnamed: {position}"
        copies = 0
        while name in names:
            copies += 1
            name = f"{first}.{copies}"
        names[name] = None
    return list(names)


def names_target(row: list[str], options: DatasetOptions) -> bool:
    target = tidy_name(options.target).casefold()
    return _filled(row) > 1 and any(tidy_name(cell).casefold() == target for cell in row)


def find_header(rows: Rows, options: DatasetOptions) -> int:
    """The header's position: the first full row that names the target, under any title."""
    if not any(map(_filled, rows)):
        raise UserError("the file is empty.")
    if options.header_row:
        if options.header_row > len(rows):
            raise UserError(f"`header_row` is {options.header_row}, past the last row.")
        return options.header_row - 1
    widest = max(map(_filled, rows))
    full = [position for position, row in enumerate(rows) if 2 * _filled(row) > widest]
    named = [position for position in full if names_target(rows[position], options)]
    # A title such as "Target:,Churned" is followed by a fuller row that names the target too.
    return max(named, key=lambda position: _filled(rows[position]), default=full[0])


def head_rows(options: DatasetOptions) -> int:
    return HEAD_ROWS + (options.header_row or 0)


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)
