"""These functions make column names unique, and match them to the names in the options."""

from collections.abc import Iterable
from typing import Any

from tuneworth.core.errors import match_name
from tuneworth.data.column_types.cells import tidy_name
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions


def find_column(name: Any, columns: Iterable[str], role: str) -> str:
    """Return the column that a name refers to, ignoring letter case, or raise a UserError."""
    return match_name(tidy_name(name), columns, f"{role} column")


def unique_names(header: Iterable[Any]) -> list[str]:
    """Return distinct names. Blank and repeated names become what `pandas.read_csv` makes them."""
    names: dict[str, None] = {}
    for position, cell in enumerate(header):
        name = first = tidy_name(cell) or f"Unnamed: {position}"
        repeats = 0
        while name in names:
            repeats += 1
            name = f"{first}.{repeats}"
        names[name] = None
    return list(names)


def is_listed(name: Any, names: Iterable[Any]) -> bool:
    """Return whether a name is among `names`, ignoring letter case and outer spaces."""
    return tidy_name(name).casefold() in {tidy_name(listed).casefold() for listed in names}


def listed_columns(table: RawTable, options: DatasetOptions, key: str) -> list[str]:
    """Return the table's columns that an option such as `drop` lists."""
    return [find_column(name, table.frame.columns, f"`{key}`") for name in getattr(options, key)]
