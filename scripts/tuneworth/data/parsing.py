"""Numbers and dates from text. Where text has two readings, a setting decides."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tuneworth.core.errors import UserError
from tuneworth.data import spellings
from tuneworth.data.dataset import Array

_SAMPLE_ROWS = 1000


class NumberReader:
    """A column's own values settle its decimal mark, or else the other columns' do."""

    def __init__(self, frame: pd.DataFrame, decimal: str | None, separator: str | None):
        self._frame, self._decimal = frame, decimal
        self._point_is_usual = separator != ";"
        self._table_marks: set[str] | None = None

    def read(self, text: pd.Series) -> tuple[Array, str]:
        """The values, with NaN where there is no number, and the decimal mark."""
        mark = self._decimal or _evident_mark(text.head(_SAMPLE_ROWS)) or self._find_mark(text)
        plain = _cast(text, mark)
        return (
            by_level(text, lambda levels: _parse(levels, mark)) if plain is None else plain
        ), mark

    def _find_mark(self, text: pd.Series) -> str:
        marked = text[text.str.contains("[.,]")].drop_duplicates()
        if mark := _evident_mark(marked):
            return mark
        doubtful = marked[_is_number(_tidy(marked), ".")]
        if len(others := self._marks_elsewhere()) == 1:
            return next(iter(others))
        if doubtful.empty or (self._point_is_usual and not doubtful.str.contains(",").any()):
            return "."
        raise UserError(
            f"column {text.name!r}, row {doubtful.index[0]}: {doubtful.iloc[0]!r} may have a "
            'decimal mark or a thousands separator. Set `decimal: "."` or `decimal: ","`.'
        )

    def _marks_elsewhere(self) -> set[str]:
        if self._table_marks is None:
            sample = self._frame.head(_SAMPLE_ROWS).select_dtypes("str")
            marks = (_evident_mark(sample[name].str.strip()) for name in sample)
            self._table_marks = {mark for mark in marks if mark}
        return self._table_marks


def by_level(text: pd.Series, convert: Callable[[pd.Series], Any]) -> Array:
    """Convert each distinct text once."""
    codes, levels = pd.factorize(text)
    values = np.asarray(convert(pd.Series(levels, dtype="str")), dtype=np.float64)
    return np.append(values, np.nan)[codes]  # a missing cell's code is -1


def _tidy(text: pd.Series) -> pd.Series:
    for pattern, replacement in spellings.NUMBER_REWRITES:
        text = text.str.replace(pattern, replacement, regex=True)
    return text


def _is_number(tidy: pd.Series, mark: str) -> pd.Series:
    return tidy.str.fullmatch(spellings.number_pattern(mark))


def _evident_mark(text: pd.Series) -> str | None:
    """The mark that most of the values with just one reading have."""
    marked = text[text.str.contains("[.,]")]
    if marked.empty:
        return None
    tidy = _tidy(marked)
    point, comma = _is_number(tidy, "."), _is_number(tidy, ",")
    lead = int((point & ~comma).sum() - (comma & ~point).sum())
    return None if lead == 0 else "." if lead > 0 else ","


def _cast(text: pd.Series, mark: str) -> Array | None:
    """The quick way, for a column of nothing but plain numbers."""
    if mark == ",":
        if text.str.contains(".", regex=False).any():
            return None
        text = text.str.replace(",", ".")
    try:
        return np.asarray(pa.array(text).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _parse(text: pd.Series, mark: str) -> pd.Series:
    tidy = _tidy(text)
    digits = tidy.where(_is_number(tidy, mark)).str.replace(spellings.THOUSANDS[mark], "")
    return digits.str.replace(",", ".").astype(np.float64)


def read_dates(text: pd.Series, day_first: bool | None) -> tuple[Array, bool]:
    """Days since 1970, with NaN where there is no date, and whether the day comes first."""
    dates = text.where(text.str.fullmatch(spellings.DATE))
    if day_first is None:
        day_first = _find_day_first(dates.dropna().drop_duplicates())

    def days(levels: pd.Series) -> pd.Series:
        order = spellings.month_first(day_first)
        ordered = levels.str.replace(spellings.DAY_AND_MONTH, order, regex=True)
        moments = pd.to_datetime(ordered, **spellings.DATE_PARSING)
        return (moments - spellings.EPOCH) / spellings.ONE_DAY

    return by_level(dates, days), day_first


def _find_day_first(dates: pd.Series) -> bool:
    parts = dates.str.extract(spellings.DAY_AND_MONTH).dropna().astype(int)
    day_first, day_second = (parts[0] > 12).any(), (parts[1] > 12).any()
    doubtful = dates.loc[parts.index[parts[0] != parts[1]]]
    if day_first != day_second or doubtful.empty:
        return bool(day_first)
    if not day_second and doubtful.str.match(r"\d+\.").all():  # nobody writes month.day.year
        return True
    raise UserError(
        f"column {dates.name!r}, row {doubtful.index[0]}: {doubtful.iloc[0]!r} may have the day "
        "or the month first. Set `day_first: true` or `day_first: false`."
    )
