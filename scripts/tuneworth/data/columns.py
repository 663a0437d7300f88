"""What each column of a training table holds: numbers, booleans, dates or categories."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.cells import (
    DATE,
    SAMPLE_ROWS,
    TRUTH,
    UNREAD,
    cite,
    clean,
    count_marks,
    evident_day_first,
    evident_mark,
    one_spelling,
    read_dates,
    read_levels,
    read_numbers,
    read_plain_numbers,
    read_truths,
    refuse_doubtful_marks,
    refuse_infinity,
    unread,
)
from tuneworth.data.dataset import Array
from tuneworth.data.layout import Table
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Column
from tuneworth.data.targets import plain

FEW_VALUES = 10  # so few numbers among words are levels, as in 0, 1, 2, 3+
_SAMPLE_CELLS = 200_000
Coded = tuple[Array, Column]  # a column of Dataset.X, and its entry in Dataset.columns


class ColumnReader:
    """Tries the conversions of cells.py on a table's columns, and adds to its warnings."""

    def __init__(self, table: Table, options: DatasetOptions):
        self._frame, self._warnings = table.frame, table.warnings
        self._decimal, self._day_first = options.decimal, options.day_first
        self._point_is_usual = table.point_is_usual
        self._missing = [one_spelling(str(plain(word))).strip() for word in options.missing]

    def feature(self, cells: pd.Series, categorical: bool) -> Coded:
        notes: dict[str, Any] = {"duration": True} if cells.dtype.kind == "m" else {}
        if self._missing:
            notes["missing"] = self._missing
        if not (categorical or notes) and (quick := self._read_plain(cells)) is not None:
            return quick, Column(name=cells.name, kind="number", decimal=".")
        cells = self.clean(cells)
        values, column = self._code(cells, categorical)
        refuse_infinity(values, cells)
        if column.kind != "category" and _is_tick_or_blank(values):
            values, column = self._code(cells, categorical=True)
        return values, column.but(name=cells.name, **notes)

    def clean(self, cells: pd.Series, keep: Collection[str] = ()) -> pd.Series:
        return clean(cells, self._missing, keep)

    def numbers(self, cells: pd.Series) -> tuple[Array, str, pd.Series]:
        """A clean column's values, its decimal mark, and the cells that are no numbers."""
        mark = self._find_mark(cells) if cells.dtype == "str" else "."
        values, words = read_numbers(cells, mark, self._missing)
        return values, mark, words

    def _read_plain(self, cells: pd.Series) -> Array | None:
        """Most columns of a large table are plain numbers that vary."""
        is_possible = self._point_is_usual and self._decimal != ","
        if not is_possible or (values := read_plain_numbers(cells)) is None:
            return None
        present = values[~np.isnan(values)]
        return values if len(present) and np.ptp(present) else None

    def _find_mark(self, text: pd.Series) -> str:
        """A column's own cells settle its decimal mark, or else the other columns' do."""
        if mark := self._decimal or evident_mark(text):
            return mark
        if len(self._table_marks) == 1:
            return next(iter(self._table_marks))
        refuse_doubtful_marks(text, self._point_is_usual)
        return "."

    @cached_property
    def _table_marks(self) -> set[str]:
        sample = self._frame.select_dtypes("str")
        rows = min(SAMPLE_ROWS, _SAMPLE_CELLS // max(1, sample.shape[1]))
        cells = pd.Series(sample.head(rows).to_numpy().ravel(), dtype="str").str.strip()
        return {mark for mark, count in count_marks(cells).items() if count}

    def _code(self, cells: pd.Series, categorical: bool) -> Coded:
        values, mark, words = self.numbers(cells)
        if words.empty and categorical and not are_codes(cells, values):
            refuse_infinity(values, cells)
            codes, column = _category(pd.Series(values))
            return codes, column.but(decimal=mark)
        if categorical:
            return self._text_category(cells)
        if words.empty or self._mostly(values, words, "numbers"):
            column = Column(kind="number", decimal=mark)
            return values, _guard_thousands(column, cells, values) if mark == "," else column
        if is_boolean(words) and np.isnan(values).all():
            return read_truths(cells), Column(kind="number", boolean=True)
        if 2 * cells.str.fullmatch(DATE).sum() > len(words):
            days, day_first = read_dates(cells, self._day_first)
            if (words := unread(cells, days)).empty or self._mostly(days, words, "dates"):
                shown = self._day_first is not None or evident_day_first(cells) is not None
                return days, Column(kind="date", day_first=day_first, shows_day_order=shown)
        return self._text_category(cells)

    def _mostly(self, values: Array, words: pd.Series, kind: str) -> bool:
        """Whether to keep the values and give up the words. Either way the words are reported."""
        read = values[~np.isnan(values)]
        distinct = len(np.unique(read))
        if len(read) < len(words) and distinct <= max(FEW_VALUES, words.nunique()):
            return False
        if words.nunique() > max(FEW_VALUES, distinct / 10) and (read % 1 == 0).all():
            return False  # so many different words are no slips: the numbers are codes like them
        keep = distinct > FEW_VALUES or words.value_counts().max() == 1
        outcome = (
            "They count as missing. To accept that, list them under `missing`"
            if keep
            else "It is read as categories. To accept that, list it under `categorical`"
        )
        warning = UNREAD.replace("KIND", kind).format(count=len(words), cells=cite(words))
        self._warnings.append(f"column {words.name!r} {warning} {outcome}.")
        return bool(keep)

    def _text_category(self, text: pd.Series) -> Coded:
        self.warn_of_letter_case(text)
        return _category(text)

    def warn_of_letter_case(self, text: pd.Series) -> None:
        """Such values are not merged, since case can matter: Aa and AA are two genotypes."""
        levels = text.dropna().drop_duplicates()
        folded = levels.str.lower()
        if (repeated := folded.duplicated()).any():
            alike = levels[folded == folded[repeated].iloc[0]]
            self._warnings.append(
                f"column {text.name!r} has values that differ only in letter case, and they are "
                f"kept apart: {cite(alike)}."
            )


def are_codes(cells: pd.Series, values: Array) -> bool:
    """Whether reading the cells as numbers would merge some, as it would 1.1 and 1.10, or 7 and 07.

    1 and 1.0 are the same, since programs write either.
    """
    if cells.dtype != "str":
        return False
    spelled = cells[~np.isnan(values)].drop_duplicates().str.replace(r"[.,]0*$", "", regex=True)
    return bool(spelled.nunique() > len(np.unique(values[~np.isnan(values)])))


def _guard_thousands(column: Column, cells: pd.Series, values: Array) -> Column:
    """Note how a saved model can tell that pandas has taken 1.100 for 1.1."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if (sizes % 1 != 0).any() or not cells.str.contains(".", regex=False).any():
        return column
    is_unambiguous = len(sizes) and sizes.max() / 1000 < sizes.min() / 2
    return column.but(misread_below=float(min(sizes.min() / 2, 1000)) if is_unambiguous else 0.0)


def is_boolean(text: pd.Series) -> bool:
    return bool(text.drop_duplicates().str.lower().isin(TRUTH).all())


def _is_tick_or_blank(values: Array) -> bool:
    """Imputing the one value of such a column would erase all that it says."""
    blank = np.isnan(values)
    return bool(blank.any() and not blank.all() and np.ptp(values[~blank]) == 0)


def _category(cells: pd.Series) -> Coded:
    levels = [plain(level) for level in sorted(cells.dropna().unique().tolist())]
    return read_levels(cells, levels), Column(kind="category", levels=levels)
