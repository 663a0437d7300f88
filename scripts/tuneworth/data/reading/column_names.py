"""These functions make column names unique, and match them to the names in the options."""

from collections.abc import Iterable
from typing import Any

from tuneworth.core.errors import match_name
from tuneworth.data.column_types.cells import tidy_name
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions


def find_column(name: Any, columns: Iterable[str], role: str) -> str:
    return match_name(tidy_name(name), columns, f"{role} column")


def unique_names(header: Iterable[Any]) -> list[str]:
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


def is_listed(name: Any, names: Iterable[Any]) -> bool:
    return tidy_name(name).casefold() in {tidy_name(one).casefold() for one in names}


def listed_columns(table: RawTable, options: DatasetOptions, key: str) -> list[str]:
    return [find_column(name, table.frame.columns, f"`{key}`") for name in getattr(options, key)]
