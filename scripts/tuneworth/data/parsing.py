"""Numbers and dates from text. Where text has two readings, a setting decides."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tuneworth.core.errors import UserError
from tuneworth.data import spellings
from tuneworth.data.dataset import Array

_SAMPLE_ROWS = 1000
_SAMPLE_CELLS = 200_000
_NO_THOUSANDS = r"^-?(0|\d{4,})?\.|\.(\d\d?|\d{4,})$"  # a point that can only be a decimal mark


class NumberReader:
    """A column's own values settle its decimal mark, or else the other columns' do."""

    def __init__(self, frame: pd.DataFrame, decimal: str | None, separator: str | None):
        self._frame, self._decimal = frame, decimal
        self._point_is_usual = separator != ";"

    def read(self, text: pd.Series) -> tuple[Array, str]:
        """The values, with NaN where there is no number, and the decimal mark."""
        mark = self._decimal or evident_mark(text.head(_SAMPLE_ROWS)) or self._find_mark(text)
        return read_numbers(text, mark), mark

    def read_plain(self, cells: pd.Series) -> Array | None:
        """The values, if the text is plainly finite numbers. Most columns of a large table are."""
        if cells.dtype != "str" or self._decimal == ",":
            return None
        text = pa.array(cells)
        try:
            values = np.asarray(pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64()))
        except pa.ArrowInvalid:
            return None
        present = values[~np.isnan(values)]
        if not (len(present) and np.isfinite(present).all() and np.ptp(present)):
            return None
        is_certain = _anywhere(text[:_SAMPLE_ROWS], _NO_THOUSANDS) or not _anywhere(text, "[.]")
        return values if is_certain and self._point_is_usual else None

    def _find_mark(self, text: pd.Series) -> str:
        marked = text[text.str.contains("[.,]")].drop_duplicates()
        if mark := evident_mark(marked):
            return mark
        doubtful = marked[_is_number(_tidy(marked), ".")]
        if len(self._table_marks) == 1:
            return next(iter(self._table_marks))
        if doubtful.empty or (self._point_is_usual and not doubtful.str.contains(",").any()):
            return "."
        raise UserError(
            f"column {text.name!r}, row {doubtful.index[0]}: {doubtful.iloc[0]!r} may have a "
            'decimal mark or a thousands separator. Set `decimal: "."` or `decimal: ","`.'
        )

    @cached_property
    def _table_marks(self) -> set[str]:
        sample = self._frame.select_dtypes("str")
        rows = min(_SAMPLE_ROWS, _SAMPLE_CELLS // max(1, sample.shape[1]))
        cells = pd.Series(sample.head(rows).to_numpy().ravel(), dtype="str").str.strip()
        return {mark for mark, count in _count_marks(cells).items() if count}


def read_numbers(text: pd.Series, mark: str) -> Array:
    plain = _cast(text, mark)
    return by_level(text, lambda levels: _parse(levels, mark)) if plain is None else plain


def by_level(text: pd.Series, convert: Callable[[pd.Series], Any]) -> Array:
    """Convert each distinct text once."""
    codes, levels = pd.factorize(text)
    values = np.asarray(convert(pd.Series(levels, dtype="str")), dtype=np.float64)
    return np.asarray(np.append(values, np.nan)[codes])  # a missing cell's code is -1


def _anywhere(text: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(text, pattern)).as_py())


def _tidy(text: pd.Series) -> pd.Series:
    for pattern, replacement in spellings.NUMBER_REWRITES:
        text = text.str.replace(pattern, replacement, regex=True)
    return text


def _is_number(tidy: pd.Series, mark: str) -> pd.Series:
    return tidy.str.fullmatch(spellings.number_pattern(mark))


def _count_marks(text: pd.Series) -> dict[str, int]:
    """For each decimal mark, the values that are numbers with that mark alone."""
    marked = text[text.str.contains("[.,]")]
    if marked.empty:
        return {".": 0, ",": 0}
    tidy = _tidy(marked)
    point, comma = (_is_number(tidy, mark).to_numpy() for mark in ".,")
    return {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}


def evident_mark(text: pd.Series) -> str | None:
    counts = _count_marks(text)
    return None if counts["."] == counts[","] else max(counts, key=counts.__getitem__)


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
        ordered = ordered.str.replace(*spellings.TIME_OF_DAY, regex=True)
        moments = pd.to_datetime(ordered, **spellings.DATE_PARSING)
        return (moments - spellings.EPOCH) / spellings.ONE_DAY

    return by_level(dates, days), day_first


def evident_day_first(text: pd.Series) -> bool | None:
    """What a day above 12 shows. None if no date shows it, or they disagree."""
    parts = text.drop_duplicates().str.extract(spellings.DAY_AND_MONTH).dropna().astype(int)
    day_first, day_second = (parts[0] > 12).any(), (parts[1] > 12).any()
    return bool(day_first) if day_first != day_second else None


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
