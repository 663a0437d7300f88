"""What each column holds: numbers, booleans, dates or categories."""

from collections.abc import Collection
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data import spellings
from tuneworth.data.dataset import Array
from tuneworth.data.layout import Table
from tuneworth.data.parsing import NumberReader, by_level, evident_day_first, read_dates
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Column
from tuneworth.data.targets import TRUTH, plain

FEW_VALUES = 10  # so few numbers among words are levels, as in 0, 1, 2, 3+
Coded = tuple[Array, Column]  # a column of Dataset.X, and its entry in Dataset.columns


class ColumnReader:
    """Codes a table's columns, and adds to its warnings."""

    def __init__(self, table: Table, options: DatasetOptions):
        self._warnings = table.warnings
        self._day_first = options.day_first
        self._own_missing = [
            spellings.one_spelling(str(plain(word))).strip() for word in options.missing
        ]
        self._missing_numbers = pd.to_numeric(pd.Series(self._own_missing), "coerce").dropna()
        self._parser = NumberReader(table.frame, options.decimal, table.reading.separator)

    def feature(self, cells: pd.Series, categorical: bool) -> Coded:
        notes: dict[str, Any] = {"duration": True} if cells.dtype.kind == "m" else {}
        if self._own_missing:
            notes["missing"] = self._own_missing
        if not (categorical or notes) and (quick := self._parser.read_plain(cells)) is not None:
            return quick, Column(name=cells.name, kind="number", decimal=".")
        cells = self.clean(cells)
        values, column = self._code(cells, categorical)
        refuse_infinity(values, cells)
        if column.kind != "category" and _is_tick_or_blank(values):
            values, column = self._code(cells, categorical=True)
        return values, column.but(name=cells.name, **notes)

    def clean(self, cells: pd.Series, keep: Collection[str] = ()) -> pd.Series:
        """Numbers or stripped text, with every spelling of "missing" but `keep` as NaN."""
        if isinstance(cells.dtype, pd.CategoricalDtype):
            cells = pd.Series(np.asarray(cells), cells.index, name=cells.name)
        if cells.dtype.kind == "m":
            cells = cells / spellings.ONE_DAY
        if cells.dtype.kind in "iuf":
            return cells.mask(cells.isin(self._missing_numbers))
        text = cells.astype("str")
        if not text.str.isascii().all():
            text = text.map(cache(spellings.one_spelling), na_action="ignore").astype("str")
        text = text.str.strip()
        absent = text.isin([word for word in spellings.MISSING if word not in keep])
        absent |= text.isin(self._own_missing)
        return text.mask(absent) if absent.any() else text

    def numbers(self, cells: pd.Series) -> tuple[Array, str, pd.Series]:
        """A clean column's values, its decimal mark, and the cells that are no numbers."""
        if cells.dtype != "str":
            return cells.to_numpy(np.float64, na_value=np.nan), ".", cells.iloc[:0]
        values, mark = self._parser.read(cells)
        words = unread(cells, values)
        return np.where(np.isin(values, self._missing_numbers), np.nan, values), mark, words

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
            truths = by_level(cells, lambda levels: levels.str.lower().map(TRUTH))
            return truths, Column(kind="number", boolean=True)
        if 2 * cells.str.fullmatch(spellings.DATE).sum() > len(words):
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
        self._warnings.append(
            f"column {words.name!r} holds {kind}, but {len(words)} cell(s) do not: "
            f"{cite(words)}. {outcome}."
        )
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


def cite(cells: pd.Series) -> str:
    """The first few distinct cells, with their rows."""
    distinct = cells.drop_duplicates()
    shown = [f"{str(cell)[:40]!r} in row {row}" for row, cell in distinct.head(3).items()]
    return ", ".join(shown) + (" and others" if len(distinct) > len(shown) else "")


def refuse_infinity(values: Array, cells: pd.Series) -> None:
    if (infinite := np.isinf(values)).any():
        raise UserError(
            f"column {cells.name!r} has an infinite value: {cite(cells[infinite])}. Correct it, "
            "or list it under `missing`."
        )


def _is_tick_or_blank(values: Array) -> bool:
    """Imputing the one value of such a column would erase all that it says."""
    blank = np.isnan(values)
    return bool(blank.any() and not blank.all() and np.ptp(values[~blank]) == 0)


def unread(text: pd.Series, values: Array) -> pd.Series:
    words = text[np.isnan(values)].dropna()
    return words[~words.isin(spellings.DASHES)]


def _category(cells: pd.Series) -> Coded:
    codes, levels = pd.factorize(cells, sort=True)
    column = Column(kind="category", levels=[plain(level) for level in levels.tolist()])
    return np.where(codes < 0, np.nan, codes), column
