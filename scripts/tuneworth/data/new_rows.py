"""Rows of another file, coded as a study's own were: a test file's, or those to predict."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError, suggest
from tuneworth.core.wording import listed
from tuneworth.data import spellings
from tuneworth.data.columns import ColumnReader, cite, refuse_infinity, unread
from tuneworth.data.dataset import Array
from tuneworth.data.layout import Table, find_column
from tuneworth.data.parsing import (
    NumberReader,
    evident_day_first,
    evident_mark,
    read_dates,
    read_numbers,
)
from tuneworth.data.raw_rows import TRUTHS, UNSEEN, text_codes
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Column

_EMPTY_ROW = "in a row where every feature is missing"  # such as a row of units
_MOST_UNREADABLE = 10  # where so many cells are filled and none can be read, no slip is to blame


class RowCoder:
    """It takes one file, whole or in batches.

    A decimal mark or an order of day and month is the study's, unless the cells show another.
    """

    def __init__(self, columns: list[Column], options: DatasetOptions) -> None:
        self._columns, self._options = columns, options
        self._spellings: dict[str, Any] = {}  # by column: its decimal mark, or `day_first`
        self._odd_cells: Counter[tuple[str, str]] = Counter()  # by column and fault
        self._examples: dict[tuple[str, str], str] = {}

    def code(self, table: Table) -> Array:
        """Like `Dataset.X`."""
        reader = ColumnReader(table, self._options)
        names = require_columns([column.name for column in self._columns], table.frame.columns)
        cells = [reader.clean(table.frame[name]) for name in names]
        marks = [_shown_mark(*pair) for pair in zip(self._columns, cells, strict=True)]
        if table.reading.separator == ";" and not (any(marks) or self._options.decimal):
            self._refuse_doubtful_points(table, cells)
        X = np.empty((len(table.frame), len(cells)))
        for at, column in enumerate(self._columns):
            X[:, at] = self._code(column, cells[at], marks[at], self._file_mark(marks))
        self._note(cells[0][np.isnan(X).all(axis=1)].astype("str").fillna(""), _EMPTY_ROW)
        return X

    def warnings(self) -> list[str]:
        return [
            f"column {name!r} has {count:,} cell(s) {fault}: {self._examples[name, fault]}."
            for (name, fault), count in self._odd_cells.items()
        ]

    def _refuse_doubtful_points(self, table: Table, cells: list[pd.Series]) -> None:
        """Between semicolons 2.402 is often 2,402, and whole numbers in the study show no mark."""
        numbers = NumberReader(table.frame, None, table.reading.separator)
        for column, text in zip(self._columns, cells, strict=True):
            if column.decimal == "." and text.dtype == "str" and column.name not in self._spellings:
                numbers.read(text)  # it raises where nothing in the file settles the mark

    def _file_mark(self, marks: list[str | None]) -> str | None:
        """The one that all columns show, where the study's table had only one too."""
        shown, studied = set(marks) - {None}, {one.decimal for one in self._columns} - {None}
        return shown.pop() if len(shown) == len(studied) == 1 else None

    def _code(self, column: Column, cells: pd.Series, mark: str | None, usual: str | None) -> Array:
        if column.kind == "date":
            return self._read(self._dates(column, cells.astype("str")), cells, "dates")
        if column.boolean:
            truths = cells.astype("str").str.lower().map(TRUTHS).to_numpy(float)
            return self._read(truths, cells, "yes or no")
        if not column.decimal:
            return self._levels(cells.astype("str"), _in_any_case(text_codes(column)), cells)
        if cells.dtype == "str":
            is_marked = cells.str.contains("[.,]").any()
            mark = self._settle(column, mark, usual or column.decimal) if is_marked else "."
            values = read_numbers(cells, str(mark))
        else:
            values = cells.to_numpy(np.float64, na_value=np.nan)
        values = self._read(values, cells, "numbers")
        missing = pd.to_numeric(pd.Series(column.missing), "coerce")
        values = np.where(np.isin(values, missing), np.nan, values)
        refuse_infinity(values, cells)
        if column.kind == "number":
            return values
        codes = {level: code for code, level in enumerate(column.levels)}
        return self._levels(pd.Series(values), codes, cells)

    def _dates(self, column: Column, text: pd.Series) -> Array:
        if not text.str.match(spellings.DAY_AND_MONTH).any():
            return read_dates(text, day_first=False)[0]
        usual = column.day_first if column.shows_day_order else self._options.day_first
        return read_dates(text, self._settle(column, evident_day_first(text), usual))[0]

    def _settle(self, column: Column, shown: Any, usual: Any) -> Any:
        """The first batch that depends on it settles it, since its rows cannot be read again."""
        if self._spellings.get(column.name) is None:
            self._spellings[column.name] = usual if shown is None else shown
        if shown not in (None, self._spellings[column.name]):
            key = "day_first" if column.kind == "date" else "decimal"
            raise UserError(
                f"column {column.name!r} is spelt otherwise in later rows than the first ones were "
                f"read. Give it one spelling, or set `{key}`."
            )
        return self._spellings[column.name]

    def _read(self, values: Array, cells: pd.Series, kind: str) -> Array:
        words = unread(cells, values)
        if len(words) >= _MOST_UNREADABLE and np.isnan(values).all():
            raise UserError(f"column {cells.name!r} must hold {kind}, but has {cite(words)}.")
        self._note(words, f"other than {kind}, which count as missing")
        return values

    def _levels(self, values: pd.Series, codes: dict[Any, Any], cells: pd.Series) -> Array:
        def code(level: Any) -> float:
            return float(codes.get(level, codes.get(str(level).casefold(), UNSEEN)))

        positions, levels = pd.factorize(values)
        coded = np.array([*map(code, levels), np.nan])[positions]  # a missing cell's position is -1
        self._note(cells[coded == UNSEEN], "of a category that the model never saw")
        return np.asarray(coded)

    def _note(self, cells: pd.Series, fault: str) -> None:
        if len(cells):
            self._odd_cells[str(cells.name), fault] += len(cells)
            self._examples.setdefault((str(cells.name), fault), cite(cells))


def require_columns(wanted: list[str], present: Iterable[str]) -> list[str]:
    """As the file spells them."""
    names = list(present)
    folded = {name.casefold() for name in names}
    if lacking := [name for name in wanted if name.casefold() not in folded]:
        spare = [name for name in names if name not in wanted]
        hint = suggest(lacking[0], spare) if spare else ""
        raise UserError(
            f"it lacks the column(s) {listed(map(repr, lacking), most=5)}. "
            f"{hint if hint.endswith('?') else ''}".strip()
        )
    return [find_column(name, names, "feature") for name in wanted]


def _shown_mark(column: Column, cells: pd.Series) -> str | None:
    is_text = column.decimal and cells.dtype == "str"
    return evident_mark(cells.head(1000)) if is_text else None


def _in_any_case(codes: dict[Any, float]) -> dict[Any, float]:
    """A level in another letter case is that level, unless case tells two of them apart."""
    alike = defaultdict(set)
    for level, code in codes.items():
        if level not in spellings.MISSING:
            alike[level.casefold()].add(code)
    return {level: found.pop() for level, found in alike.items() if len(found) == 1} | codes
