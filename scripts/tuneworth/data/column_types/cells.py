"""This module converts cells to values, for training, test sets, predictions and rebuild.py.

A saved model carries this file's text, so that it works where tuneworth is not installed. It may
therefore need only the standard library, numpy and pandas, and cannot be split into modules.
"""

import difflib
import unicodedata
import warnings
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

try:
    import pyarrow as pa
    import pyarrow.compute as pc
except ImportError:  # pyarrow only makes parsing faster.
    pa = pc = None

if TYPE_CHECKING or __name__.startswith("tuneworth."):
    from tuneworth.core.errors import UserError
    from tuneworth.data.summary import Column
else:
    UserError, Column = ValueError, SimpleNamespace

Values = NDArray[np.float64]
UNSEEN = -1.0  # This is the index of no level, so the encoder treats it as unknown.
BOOLEAN_WORDS = {"true": True, "yes": True, "false": False, "no": False}
SAMPLE_ROWS = 1000
# If this many cells are filled and none can be parsed, the column is of the wrong type.
_MAX_UNPARSED_CELLS = 10
EXACT_BELOW = 2**53  # A float holds every integer below this exactly.

# These are pandas.read_csv's missing values, with "?" and the error values of spreadsheets.
MISSING = sorted(
    {
        spelling
        for word in (
            *("", "?", "na", "n/a", "n.a.", "NaN", "-NaN", "NaT", "null", "none", "<NA>", "\\N"),
            *("#N/A", "#NA", "#N/A N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NULL!"),
        )
        for spelling in (word, word.lower(), word.upper(), word.title())
    }
)
# These may be a category's level, but are missing values among numbers, dates and booleans.
DASHES = ["-", "--", "–", "—", "."]

# East Asian keyboards type these full-width forms of ASCII. NFKC would convert them too, but would
# also turn 10² into 102.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
# Web pages and spreadsheets leave non-breaking spaces and zero-width spaces.
_SPACES = str.maketrans("\u00a0\u202f\u2009\u3000", "    ", "\u200b\ufeff")

CURRENCIES = "$€£¥"
_NUMBER_REWRITES = [
    (f" *[{CURRENCIES}] *", ""),
    (r"[ '’](\d{3})\b", r"\1"),
    ("[−–]", "-"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([\d.,]+)-$", r"-\1"),
    (" *%$", "e-2"),
]
_THOUSANDS = {".": ",", ",": "."}  # This maps a decimal mark to its thousands separator.
# This matches a point that can only be a decimal mark.
_NO_THOUSANDS = r"^-?(?:0|\d{4,})?\.|\.(?:\d\d?|\d{4,})$"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
_DATES = [
    r"\d{4}[-/.]\d\d?[-/.]\d\d?",
    r"\d{4}-\d\d",
    rf"\d\d?[-/]\d\d?[-/]{_YEAR}",
    r"\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d",
    rf"{_DAY}[- ]?{_MONTH},?[- ]?{_YEAR}",
    rf"{_MONTH}[- ](?:{_DAY},? )?\d{{4}}",
]
_CLOCK = r"(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?(?: ?[ap]m)?"
DATE = rf"(?i:(?:[a-z]+, )?(?:{'|'.join(_DATES)})(?:[-_T ,]+\d\d?:\d\d.*)?|{_CLOCK})"
# A time of day on its own falls on the first day of 1970, and so becomes a fraction of a day.
_TIME_OF_DAY = (r"^(\d\d?:\d\d)", r"1970-01-01 \1")
_JOINED_TIME = (r"(\d)[-_](\d\d?:\d\d:\d\d$)", r"\1 \2")  # This matches 2024-01-31-14:30:00.
_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{2,4})"
# A single capital is not matched, since it is more often a code, as in 3D, or a month, as in 3M.
DURATION = r"-?(?:\d+(?:[.,]\d+)? ?(?:[a-z]|[A-Za-z]{2,}),? ?)*(?:\+?\d+:\d\d:\d\d(?:\.\d+)?)?"
_DURATION_REWRITES = [  # These produce the spellings that pandas can parse.
    (r"(\d),(\d)", r"\1.\2"),
    (r"(hr|min|sec)s", r"\1"),
    (r"(\d ?)d([^a-z]|$)", r"\1D\2"),
    (r"(\d ?)w(?:eeks?)?([^a-z]|$)", r"\1W\2"),
]
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
_ONE_DAY = pd.Timedelta(days=1)


# Each of these warnings follows a column's name.
UNPARSED_WARNING = "holds {kind}, but {count:,} cell(s) do not: {cells}."
_NEW_LEVEL_WARNING = "has {count:,} cell(s) of a category that the model never saw: {cells}."
_THOUSANDS_WARNING = "has {count:,} cell(s) whose point is read as a thousands separator: {cells}."


def normalize_text(text: str) -> str:
    """Return the text in Unicode NFC, without full-width forms or unusual spaces."""
    return unicodedata.normalize("NFC", text).translate(_FULL_WIDTH | _SPACES)


def tidy_name(name: Any) -> str:
    """Return a column name in Unicode NFC, without outer spaces."""
    return unicodedata.normalize("NFC", str(name)).strip()


def clean(cells: pd.Series, missing: list[str], keep: Collection[str] = ()) -> pd.Series:
    """Return numbers or stripped text, with NaN for every spelling of a missing value.

    Those spellings are `missing`, and the entries of `MISSING` that are not in `keep`.
    """
    if isinstance(cells.dtype, pd.CategoricalDtype):
        # Large integers would be rounded as floats.
        is_whole = cells.cat.categories.dtype.kind == "i"
        values = cells.astype("Int64") if is_whole else np.asarray(cells)
        cells = pd.Series(values, cells.index, name=cells.name)
    if cells.dtype.kind == "m":
        cells = cells / _ONE_DAY
    if cells.dtype.kind in "iuf":
        if not missing:
            return cells
        exact = cells.convert_dtypes() if cells.dtype.kind in "iu" else cells
        return exact.mask(cells.isin(_as_numbers(missing)))
    text = cells.astype("str")
    if not text.str.isascii().all():
        text = text.map(cache(normalize_text), na_action="ignore").astype("str")
    text = text.str.strip()
    absent = text.isin([*(word for word in MISSING if word not in keep), *missing])
    return text.mask(absent) if absent.any() else text


def _as_numbers(spellings: list[str]) -> pd.Series:
    return pd.to_numeric(pd.Series(spellings), "coerce").dropna()


def unparsed_cells(cells: pd.Series, values: Values) -> pd.Series:
    """Return the clean cells that are not missing, but could not be parsed into `values`."""
    unparsed = cells[np.isnan(values)].dropna()
    return unparsed[~unparsed.isin(DASHES)]


def quote_cells(cells: pd.Series) -> str:
    """Return the first few distinct cells with their row numbers, for a message."""
    distinct = cells.drop_duplicates()
    shown = [f"{str(cell)[:40]!r} in row {row}" for row, cell in distinct.head(3).items()]
    return ", ".join(shown) + (" and others" if len(distinct) > len(shown) else "")


def refuse_infinity(values: Values, cells: pd.Series) -> None:
    if (infinite := np.isinf(values)).any():
        raise UserError(
            f"column {cells.name!r} has an infinite value: {quote_cells(cells[infinite])}. "
            "Correct it, or list it under `missing`."
        )


def _convert_distinct(cells: pd.Series, convert: Callable[[pd.Series], Any]) -> Values:
    """Apply `convert` to each distinct cell only once, and return the values of all cells."""
    codes, levels = pd.factorize(cells)
    values = np.asarray(convert(pd.Series(levels)), dtype=np.float64)
    return np.asarray(np.append(values, np.nan)[codes])  # A missing cell's code is -1.


# Numbers


def read_numbers(
    cells: pd.Series, mark: str, missing: list[str], currency: str = ""
) -> tuple[Values, pd.Series]:
    """Return a clean column's values, given its decimal mark, and the cells that are not numbers.

    If `currency` is given, an amount in any other currency is not a number.
    """
    if cells.dtype != "str":
        return cells.to_numpy(np.float64, na_value=np.nan), cells.iloc[:0]
    values = _cast_with_arrow(cells, mark)
    if values is None:
        values = _convert_distinct(cells, lambda levels: _parse_numbers(levels, mark))
        if currency:
            is_foreign = cells.str.contains(f"[{CURRENCIES.replace(currency, '')}]")
            values = np.where(is_foreign, np.nan, values)
    unparsed = unparsed_cells(cells, values)
    return np.where(np.isin(values, _as_numbers(missing)), np.nan, values), unparsed


def read_plain_numbers(cells: pd.Series) -> Values | None:
    """Parse raw text quickly. Return None unless it is finite, unambiguous numbers."""
    if (
        cells.dtype != "str"
        or (values := _cast_with_arrow(cells, ".")) is None
        or np.isinf(values).any()
    ):
        return None
    text = pa.array(cells.array)
    is_certain = pc.any(pc.match_substring_regex(text[:SAMPLE_ROWS], _NO_THOUSANDS)).as_py()
    return values if is_certain or not pc.any(pc.match_substring(text, ".")).as_py() else None


def _cast_with_arrow(cells: pd.Series, mark: str) -> Values | None:
    """Parse text quickly, or return None unless it holds only plain numbers and blanks."""
    if pa is None or (mark == "," and cells.str.contains(".", regex=False).any()):
        return None
    text = pa.array((cells.str.replace(",", ".") if mark == "," else cells).array)
    try:
        return np.asarray(pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _parse_numbers(text: pd.Series, mark: str) -> pd.Series:
    normalized = _normalize_numbers(text)
    digits = normalized.where(_is_number(normalized, mark)).str.replace(_THOUSANDS[mark], "")
    return digits.str.replace(",", ".").astype(np.float64)


def _normalize_numbers(text: pd.Series) -> pd.Series:
    """Remove currency signs and spaces, and rewrite minus signs and percentages."""
    for pattern, replacement in _NUMBER_REWRITES:
        text = text.str.replace(pattern, replacement, regex=True)
    return text


def _is_number(normalized: pd.Series, mark: str) -> pd.Series:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{_THOUSANDS[mark]}][0-9]{{3}})+)"
    digits = f"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return normalized.str.fullmatch(f"[-+]?(?:{digits}(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))")


def _cells_with_marks(text: pd.Series) -> pd.Series:
    return text[text.str.contains("[.,]")]


def count_decimal_marks(text: pd.Series) -> dict[str, int]:
    """Return, for each decimal mark, how many cells are numbers only under that mark."""
    if (marked := _cells_with_marks(text)).empty:
        return {".": 0, ",": 0}
    normalized = _normalize_numbers(marked)
    point, comma = (_is_number(normalized, mark).to_numpy() for mark in ".,")
    return {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}


def detect_decimal_mark(text: pd.Series) -> str | None:
    """Return the decimal mark that the first rows show, or else all rows, or else None."""
    counts = count_decimal_marks(text.head(SAMPLE_ROWS))
    if counts["."] == counts[","]:
        counts = count_decimal_marks(_cells_with_marks(text).drop_duplicates())
    return None if counts["."] == counts[","] else max(counts, key=counts.__getitem__)


def refuse_ambiguous_marks(text: pd.Series, point_is_usual: bool) -> None:
    """Raise a UserError if a cell's point or comma could be a decimal or a thousands mark.

    Call this only if nothing shows the column's mark. In a file with semicolons, 2.402 often means
    2402.
    """
    marked = _cells_with_marks(text).drop_duplicates()
    ambiguous = marked[_is_number(_normalize_numbers(marked), ".")]
    if len(ambiguous) and (not point_is_usual or ambiguous.str.contains(",").any()):
        raise UserError(
            f"column {text.name!r}, row {ambiguous.index[0]}: {ambiguous.iloc[0]!r} may have a "
            'decimal mark or a thousands separator. Set `decimal: "."` or `decimal: ","`.'
        )


def describe_number_type(column: Column) -> str:
    """Return what a numeric column holds, such as "numbers in kg", for a message."""
    if column.duration:
        return "durations"
    unit = " ".join(filter(None, [column.currency, column.unit]))
    return f"numbers in {unit}" if unit else "numbers"


def apply_sentinels(values: Values, column: Column) -> Values:
    """Replace sentinel values by NaN or, for an indicator column, mark them with 1."""
    if not column.stand_ins:
        return values
    is_sentinel = np.isin(values, column.stand_ins)
    if column.marker_of:
        return is_sentinel.astype(np.float64)
    return np.where(is_sentinel, np.nan, values)


def without_unit(cells: pd.Series, unit: str, missing: list[str]) -> pd.Series:
    """Remove the unit from cells such as "88.7 bhp". A cell in another unit is unchanged."""
    if not unit or cells.dtype != "str":
        return cells
    has_unit = cells.str.lower().str.endswith(unit.lower())
    numbers = clean(cells.str[: -len(unit)], missing)
    return numbers.where(has_unit & (numbers.isna() | numbers.str.contains(r"\d$")), cells)


# Booleans, durations, dates, texts and categories


def read_booleans(cells: pd.Series) -> Values:
    """Return 1 for true or yes, 0 for false or no, and NaN for anything else."""
    booleans = BOOLEAN_WORDS | {"1": True, "1.0": True, "0": False, "0.0": False}
    return _convert_distinct(cells.astype("str"), lambda levels: levels.str.lower().map(booleans))


def read_durations(text: pd.Series) -> Values:
    """Return durations in days. A number without a unit gives NaN, unless it is 0."""

    def days(levels: pd.Series) -> pd.Series:
        spans = levels.where(levels.str.fullmatch(f"{DURATION}|0")).str.lower()
        for rewrite in _DURATION_REWRITES:
            spans = spans.str.replace(*rewrite, regex=True)
        return pd.to_timedelta(spans, errors="coerce") / _ONE_DAY

    return _convert_distinct(text, days)


def read_dates(text: pd.Series, day_first: bool | None) -> tuple[Values, bool]:
    """Return days since 1970, with NaN where there is no date, and whether the day comes first."""
    dates = text.where(text.str.fullmatch(DATE))
    if day_first is None:
        day_first = _find_day_first(dates.dropna().drop_duplicates())

    def days(levels: pd.Series) -> pd.Series:
        # pandas' own `dayfirst` would also swap the day and the month of ISO dates.
        month_first = r"\2/\1/\3" if day_first else r"\1/\2/\3"
        ordered = levels.str.replace(_DAY_AND_MONTH, month_first, regex=True)
        for rewrite in (_TIME_OF_DAY, _JOINED_TIME):
            ordered = ordered.str.replace(*rewrite, regex=True)
        moments = pd.to_datetime(ordered, format="mixed", errors="coerce", utc=True)
        return (moments - _EPOCH) / _ONE_DAY

    return _convert_distinct(dates, days), day_first


def _day_and_month(text: pd.Series) -> pd.DataFrame:
    """Return the three numbers of each date such as 31/01/2024, in their written order."""
    return text.drop_duplicates().str.extract(_DAY_AND_MONTH).dropna().astype(int)


def detect_day_first(text: pd.Series) -> bool | None:
    """Return whether the day comes first, or None if no day is above 12 or the dates disagree."""
    day_first, day_second, _ = (_day_and_month(text) > 12).any()
    return bool(day_first) if day_first != day_second else None


def _find_day_first(dates: pd.Series) -> bool:
    """Return whether the day comes first, or raise a UserError if that is ambiguous."""
    if (detected := detect_day_first(dates)) is not None:
        return detected
    parts = _day_and_month(dates)
    ambiguous = dates.loc[parts.index[parts[0] != parts[1]]]
    if ambiguous.empty:
        return bool((parts[0] > 12).any())
    if (parts[1] <= 12).all() and ambiguous.str.match(r"\d+\.").all():
        return True  # Dates with points are never written as month.day.year.
    raise UserError(
        f"column {dates.name!r}, row {ambiguous.index[0]}: {ambiguous.iloc[0]!r} may have the day "
        "or the month first. Set `day_first: true` or `day_first: false`."
    )


def read_lengths(texts: pd.Series) -> Values:
    """Return each text's length plus a hash below 1, so that only equal texts are duplicates."""

    def length(text: str) -> float:
        return len(text) + zlib.crc32(text.encode(errors="replace")) / 2**32

    return _convert_distinct(texts.astype("str"), lambda distinct: list(map(length, distinct)))


def read_levels(cells: pd.Series, levels: list[Any]) -> Values:
    """Return the index of each clean cell among `levels`, or UNSEEN."""
    if cells.dtype.kind == "f":
        return _convert_distinct(
            cells, lambda found: _match_floats(found.rename(cells.name), levels)
        )
    return _convert_distinct(cells.astype("str"), lambda found: _match_text(found, levels))


def _match_text(found: pd.Series, levels: list[str]) -> Values:
    """Match strings to levels. Letter case and leading zeros are ignored if that is unambiguous."""
    codes = np.array(pd.Index(levels).get_indexer(found), np.float64)
    if (unseen := codes < 0).any():
        alike = defaultdict(list)
        for code, level in enumerate(levels):
            alike[_comparison_key(level)].append(code)
        matches = (alike[_comparison_key(text)] for text in found[unseen])
        codes[unseen] = [match[0] if len(match) == 1 else UNSEEN for match in matches]
    return codes


def _comparison_key(level: str) -> Decimal | str:
    with suppress(InvalidOperation):
        if (number := Decimal(level)).is_finite():
            return number
    return normalize_text(level).casefold()


def _match_floats(found: pd.Series, levels: list[Any]) -> Values:
    """Match floats to levels. One blank makes pandas read codes as floats, and round long ones."""
    numbers = np.array(
        [np.nan if isinstance(key := _comparison_key(str(known)), str) else key for known in levels]
    )
    order = np.argsort(numbers := numbers.astype(np.float64))
    values = found.to_numpy(np.float64)
    slack = np.where((values % 1 == 0) & (abs(values) < EXACT_BELOW), 0, abs(values) * 1e-15)
    if not any(isinstance(level, str) for level in levels):
        slack[np.isin(values, numbers)] = 0
    first = np.searchsorted(numbers[order], values - slack, "left")
    matches = np.searchsorted(numbers[order], values + slack, "right") - first
    if (matches > 1).any():
        level, other = (levels[index] for index in order[first[matches.argmax()] :][:2])
        raise UserError(
            f"column {found.name!r} has come as floats, which cannot tell its level {level!r} from "
            f"{other!r}. Read it as text, as with dtype=str."
        )
    return np.where(matches, order.take(first, mode="clip"), UNSEEN)


# Whole rows


class RowReader:
    """A RowReader encodes one table, whole or in batches, into the training set's features.

    It uses the training set's decimal mark and order of day and month, unless the cells show
    another. `decimal` is the user's choice of mark for the columns whose cells do not show one.
    """

    def __init__(self, columns: list[Column], decimal: str | None = None) -> None:
        self._columns, self._decimal = columns, decimal
        self._sources = {column.name: column for column in columns if not column.marker_of}
        self._trained_marks = {column.decimal for column in columns} - {None}
        # This maps a column to its decimal mark or its `day_first`.
        self._conventions: dict[str, Any] = {}
        # The keys are a column's name, a warning's template and the kind of values expected.
        self._counts: Counter[tuple[Any, str, str]] = Counter()
        self._examples: dict[tuple[Any, str, str], str] = {}
        self._empty_columns = list(self._sources)
        self._empty_rows: list[Any] = []
        self._rows = 0

    def read(self, frame: pd.DataFrame, point_is_usual: bool = True) -> Values:
        """Return a matrix like `Dataset.X`. Columns are found by name, and others are ignored."""
        read = self._read_sources(_find_columns(frame, self._sources), point_is_usual)
        self._track_missing(read, frame.index)
        X = np.empty((len(frame), len(self._columns)))
        for index, column in enumerate(self._columns):
            X[:, index] = apply_sentinels(read[column.marker_of or column.name], column)
        return X

    def warnings(self) -> list[str]:
        """Return the warnings about all rows that have been read so far."""
        messages = [
            f"column {name!r} {text.format(kind=kind, count=count, cells=cells)}"
            for (name, text, kind), count in self._counts.items()
            for cells in [self._examples[name, text, kind]]
        ]
        if self._empty_columns and self._rows > 1:
            messages.append(
                f"column(s) {_quote_names(self._empty_columns)} are empty in every row."
            )
        if rows := self._empty_rows:
            messages.append(
                f"{len(rows):,} row(s) have no value in any feature, first row {rows[0]}."
            )
        return messages

    def _read_sources(self, raw: dict[str, pd.Series], point_is_usual: bool) -> dict[str, Values]:
        read, others, marks = {}, {}, {}
        for name, column in self._sources.items():
            if point_is_usual and (values := self._read_plain(column, raw[name])) is not None:
                read[name], marks[name] = values, self._conventions.get(name)
                continue
            cells = clean(raw[name], column.missing, keep=column.levels)
            others[name] = cells = without_unit(cells, column.unit, column.missing)
            marks[name] = (
                detect_decimal_mark(cells) if column.decimal and cells.dtype == "str" else None
            )
        unmarked = {name: cells for name, cells in others.items() if not marks[name]}
        common = self._decimal or self._common_mark(set(marks.values()), unmarked, point_is_usual)
        return read | {
            name: self._read_column(self._sources[name], cells, marks[name], common)
            for name, cells in others.items()
        }

    def _track_missing(self, read: dict[str, Values], rows: pd.Index) -> None:
        self._rows += len(rows)
        self._empty_columns = [name for name in self._empty_columns if np.isnan(read[name]).all()]
        self._empty_rows += rows[
            np.all([np.isnan(values) for values in read.values()], axis=0)
        ].tolist()

    def _common_mark(
        self, marks: set[str | None], unmarked: dict[str, pd.Series], point_is_usual: bool
    ) -> str | None:
        """Return the mark for columns that show none, or None if each keeps that of training."""
        shown = marks - {None}
        if len(shown) == len(self._trained_marks) == 1:
            return shown.pop()
        for name, cells in unmarked.items():
            mark = self._sources[name].decimal
            # Integers in training showed no mark, so their default "." is weak evidence in a file
            # with semicolons.
            is_ambiguous = shown - self._trained_marks or not (
                shown or point_is_usual or mark == ","
            )
            if mark and is_ambiguous and cells.dtype == "str" and name not in self._conventions:
                refuse_ambiguous_marks(cells, point_is_usual=False)
        return None

    def _read_plain(self, column: Column, cells: pd.Series) -> Values | None:
        if column.kind != "number" or column.decimal != "." or column.missing:
            return None
        if (values := read_plain_numbers(cells)) is not None and (values % 1 > 0).any():
            self._fix_convention(column, ".", ".")
        return values

    def _read_column(
        self, column: Column, cells: pd.Series, shown: str | None, common: str | None
    ) -> Values:
        """Encode one column. `shown` is its own decimal mark, and `common` that of the others."""
        if column.kind == "date":
            return self._check_parsed(self._dates(column, cells.astype("str")), cells, "dates")
        if column.kind == "text":
            return read_lengths(cells)
        if column.boolean:
            return self._check_parsed(read_booleans(cells), cells, "yes or no")
        if column.kind == "category" and not column.decimal:
            return self._levels(column, cells, cells)
        is_marked = cells.dtype == "str" and cells.str.contains("[.,]").any()
        mark = (
            self._fix_convention(column, shown, common or column.decimal or ".")
            if is_marked
            else "."
        )
        values = self._numbers(column, cells, mark)
        if column.kind == "number":
            return values
        return self._levels(column, pd.Series(values, name=cells.name), cells)

    def _numbers(self, column: Column, cells: pd.Series, mark: str) -> Values:
        values, unparsed = read_numbers(cells, mark, column.missing, column.currency)
        if column.duration and len(unparsed) and unparsed.str.fullmatch(DURATION).any():
            unparsed = unparsed_cells(cells, values := read_durations(cells))
        refuse_infinity(values, cells)
        if column.misread_below is not None and cells.dtype.kind == "f":
            # Training read 1.100 as 1100. A caller's pandas.read_csv will have made it 1.1.
            is_small = (values != 0) & (abs(values) < column.misread_below)
            is_misread = (abs(values) < 1000) & ((values % 1 != 0) | is_small)
            self._count_warning(cells[is_misread], _THOUSANDS_WARNING)
            values = np.where(is_misread, (values * 1000).round(6), values)
        return self._check_parsed(values, cells, describe_number_type(column), unparsed)

    def _dates(self, column: Column, text: pd.Series) -> Values:
        if not text.str.match(_DAY_AND_MONTH).any():
            return read_dates(text, day_first=False)[0]
        usual = column.day_first if column.shows_day_order else None
        return read_dates(text, self._fix_convention(column, detect_day_first(text), usual))[0]

    def _levels(self, column: Column, values: pd.Series, cells: pd.Series) -> Values:
        codes = read_levels(values, column.levels)
        self._count_warning(cells[codes == UNSEEN], _NEW_LEVEL_WARNING)
        return codes

    def _fix_convention(self, column: Column, shown: Any, usual: Any) -> Any:
        """Return a column's decimal mark or day order, which the first batch to need it fixes.

        A later batch that contradicts it raises a UserError, since earlier rows cannot be read
        again.
        """
        if self._conventions.get(column.name) is None:
            self._conventions[column.name] = usual if shown is None else shown
        if shown not in (None, self._conventions[column.name]):
            key = "day_first" if column.kind == "date" else "decimal"
            raise UserError(
                f"column {column.name!r} changes its format after the first rows. Give it one "
                f"format, or set `{key}`."
            )
        return self._conventions[column.name]

    def _check_parsed(
        self, values: Values, cells: pd.Series, kind: str, unparsed: pd.Series | None = None
    ) -> Values:
        """Count the unparsed cells for a warning, or raise a UserError if no cell was parsed."""
        unparsed = unparsed_cells(cells, values) if unparsed is None else unparsed
        if len(unparsed) >= _MAX_UNPARSED_CELLS and np.isnan(values).all():
            raise UserError(
                f"column {cells.name!r} must hold {kind}, but has {quote_cells(unparsed)}."
            )
        self._count_warning(unparsed, UNPARSED_WARNING + " They count as missing.", kind)
        return values

    def _count_warning(self, cells: pd.Series, warning: str, kind: str = "") -> None:
        if len(cells):
            self._counts[cells.name, warning, kind] += len(cells)
            self._examples.setdefault((cells.name, warning, kind), quote_cells(cells))


def _find_columns(frame: pd.DataFrame, wanted: dict[str, Column]) -> dict[str, pd.Series]:
    """Return the wanted columns, matched by exact name or else ignoring letter case."""
    alike = defaultdict(list)
    indexes = [(name, cells) for name, cells in index_columns(frame).items() if name not in frame]
    for name, cells in (*frame.items(), *indexes):
        cells.name = tidy_name(name)
        alike[cells.name.casefold()].append(cells)
    _refuse_missing_columns(
        [name for name in wanted if name.casefold() not in alike], wanted, frame
    )
    found = {}
    for name in wanted:
        matches = alike[name.casefold()]
        matches = [cells for cells in matches if cells.name == name] or matches
        if len(matches) > 1:
            names = _quote_names([cells.name for cells in matches])
            raise UserError(f"column {name!r} could be any of {names}. Rename the others.")
        found[name] = matches[0]
    return found


def _refuse_missing_columns(
    absent: list[str], wanted: dict[str, Column], present: Iterable[Any]
) -> None:
    if absent:
        spare = {name.casefold(): name for name in set(map(tidy_name, present)) - set(wanted)}
        nearest = difflib.get_close_matches(absent[0].casefold(), spare, n=1, cutoff=0.5)
        hint = f" Did you mean {spare[nearest[0]]!r}?" if nearest else ""
        for name in [name for name in absent if wanted[name].kind == "date"][:1]:
            hint += (
                f" If the dates in {name!r} were the DatetimeIndex of the training rows, give the "
                f"new rows such an index too, or a column of that name. A file gets the column "
                f"from to_csv(index_label={name!r})."
            )
        raise UserError(f"the table lacks the column(s) {_quote_names(absent)}.{hint}")


def _quote_names(names: list[str], limit: int = 5) -> str:
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(map(repr, names[:limit])) + more


def as_pandas(frame: Any) -> pd.DataFrame:
    """Convert a DataFrame of any library that narwhals supports to pandas."""
    if isinstance(frame, pd.DataFrame):
        return frame
    import narwhals  # scikit-learn depends on it, so it is installed.

    known = narwhals.from_native(frame, pass_through=True)
    if not isinstance(known, narwhals.DataFrame | narwhals.LazyFrame):
        raise TypeError(
            f"the table must be a DataFrame with named columns, not {type(frame).__name__}."
        )
    return from_arrow(known.lazy().collect().to_arrow())


def array_as_frame(X: Any) -> pd.DataFrame:
    """Return an array, a sparse matrix, or a list of rows or of texts, with numbered columns."""
    values = X.toarray() if hasattr(X, "toarray") else X
    if np.ndim(values) == 1 and pd.api.types.infer_dtype(pd.Series(values)) == "string":
        return pd.DataFrame({0: pd.Series(values)})  # These are documents, as a vectorizer takes.
    if np.ndim(values) != 2:
        raise UserError(f"X must have rows and columns, but its shape is {np.shape(values)}.")
    frame = pd.DataFrame(values).infer_objects()
    return frame.set_axis(range(frame.shape[1]), axis="columns")


def from_arrow(table: Any) -> pd.DataFrame:
    """Convert an Arrow table. Integers with nulls become floats, unless that rounds them."""
    frame = table.to_pandas(ignore_metadata=True)
    for index, column in enumerate(table.columns):
        is_rounded = column.null_count and frame.iloc[:, index].dtype.kind == "f"
        if (
            is_rounded
            and column.type == "int64"
            and frame.iloc[:, index].abs().max() >= EXACT_BELOW
        ):
            frame.isetitem(index, pd.array(column.to_pylist(), "Int64"))
    return frame


def index_columns(frame: pd.DataFrame) -> dict[str, pd.Series]:
    """Return the named levels of the index as columns. An unnamed time index is called "index"."""
    found = {}
    for index, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(index)
        level = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
        if name is not None or level.dtype.kind == "M":
            found[tidy_name("index" if name is None else name)] = pd.Series(level, frame.index)
    return found


class PortableReader:
    """This callable encodes a raw DataFrame as a model's matrix, and warns of unusual cells."""

    def __init__(
        self, columns: list[dict[str, Any]], source: str | None = None, array_width: int = 0
    ) -> None:
        self.columns = columns  # Each dict holds the fields of one Column.
        self.array_width = array_width  # A model that was fitted on an array takes one this wide.
        self.source = source or Path(__file__).read_text("utf-8")

    def __call__(self, frame: Any, with_cells: bool = False) -> Any:
        """Return the matrix or, with `with_cells`, the raw DataFrame and the matrix."""
        reader = RowReader([Column(**fields) for fields in self.columns])
        cells = as_pandas(frame) if not self.array_width else array_as_frame(frame)
        if self.array_width and cells.shape[1] != self.array_width:
            raise ValueError(
                f"X has {cells.shape[1]} columns, but the model takes {self.array_width}."
            )
        try:
            X = reader.read(cells)
        except UserError as error:  # A model raises the same error, whether or not it was saved.
            raise ValueError(str(error)) from None
        for warning in reader.warnings():
            warnings.warn(warning, stacklevel=2)
        return (cells, X) if with_cells else X

    def __repr__(self) -> str:
        return f"<reader of {len(self.columns)} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the reader as source text, since bytecode loads in only one version of Python."""
        load = "exec(source, globals()) or PortableReader(columns, source, array_width)"
        return eval, (load, {"__name__": "cells"} | vars(self))
