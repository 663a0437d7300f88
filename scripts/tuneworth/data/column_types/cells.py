"""Cells as values: the one conversion for training, a test file, predictions and rebuild.py.

A saved model carries this file's text, so that it works where tuneworth is not installed. It may
therefore need only the standard library, numpy and pandas.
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
except ImportError:  # it only saves time
    pa = pc = None

if TYPE_CHECKING or __name__.startswith("tuneworth."):
    from tuneworth.core.errors import UserError
    from tuneworth.data.summary import Column
else:
    UserError, Column = ValueError, SimpleNamespace

Values = NDArray[np.float64]
UNSEEN = -1.0  # no level's position, so the encoder treats it as unknown
BOOLEAN_WORDS = {"true": True, "yes": True, "false": False, "no": False}
SAMPLE_ROWS = 1000
_MOST_UNREADABLE = 10  # where so many cells are filled and none can be read, no slip is to blame
EXACT_BELOW = 2**53  # a float holds every whole number up to here

# What pandas.read_csv takes for missing, with "?" and spreadsheets' error values.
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
# These may be a category's level, but say "nothing" among numbers, dates and booleans.
DASHES = ["-", "--", "–", "—", "."]

# East Asian keyboards type these for ASCII's characters. NFKC would also turn 10² into 102.
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
# Web pages and spreadsheets leave these: spaces that do not break, and those with no width.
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
_THOUSANDS = {".": ",", ",": "."}  # by decimal mark
_NO_THOUSANDS = r"^-?(?:0|\d{4,})?\.|\.(?:\d\d?|\d{4,})$"  # a point that must be a decimal mark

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
_JOINED_TIME = (r"(\d)[-_](\d\d?:\d\d:\d\d$)", r"\1 \2")  # as in 2024-01-31-14:30:00
_DAY_AND_MONTH = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{2,4})"
# A capital on its own is more often a code, such as 3D, or a month, such as 3M.
DURATION = r"-?(?:\d+(?:[.,]\d+)? ?(?:[a-z]|[A-Za-z]{2,}),? ?)*(?:\+?\d+:\d\d:\d\d(?:\.\d+)?)?"
_DURATION_REWRITES = [  # to the spellings that pandas knows
    (r"(\d),(\d)", r"\1.\2"),
    (r"(hr|min|sec)s", r"\1"),
    (r"(\d ?)d([^a-z]|$)", r"\1D\2"),
    (r"(\d ?)w(?:eeks?)?([^a-z]|$)", r"\1W\2"),
]
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")
_ONE_DAY = pd.Timedelta(days=1)


# Warnings, each of which follows a column's name.
UNPARSED_WARNING = "holds {kind}, but {count:,} cell(s) do not: {cells}."
_NEW_LEVEL = "has {count:,} cell(s) of a category that the model never saw: {cells}."
_RESTORED = "has {count:,} cell(s) whose point is read as a thousands separator: {cells}."


def normalize_text(text: str) -> str:
    """With each accented letter as one character, no full-width forms, and plain spaces."""
    return unicodedata.normalize("NFC", text).translate(_FULL_WIDTH | _SPACES)


def tidy_name(name: Any) -> str:
    return unicodedata.normalize("NFC", str(name)).strip()


def clean(cells: pd.Series, missing: list[str], keep: Collection[str] = ()) -> pd.Series:
    """Numbers or stripped text, with NaN for `missing` and for each of MISSING but `keep`."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        is_whole = cells.cat.categories.dtype.kind == "i"  # as floats, long ones would be rounded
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


def _as_numbers(words: list[str]) -> pd.Series:
    return pd.to_numeric(pd.Series(words), "coerce").dropna()


def unparsed_cells(cells: pd.Series, values: Values) -> pd.Series:
    """The clean cells that say something, but gave no value."""
    words = cells[np.isnan(values)].dropna()
    return words[~words.isin(DASHES)]


def quote_cells(cells: pd.Series) -> str:
    """The first few distinct cells, with their rows."""
    distinct = cells.drop_duplicates()
    shown = [f"{str(cell)[:40]!r} in row {row}" for row, cell in distinct.head(3).items()]
    return ", ".join(shown) + (" and others" if len(distinct) > len(shown) else "")


def refuse_infinity(values: Values, cells: pd.Series) -> None:
    if (infinite := np.isinf(values)).any():
        raise UserError(
            f"column {cells.name!r} has an infinite value: {quote_cells(cells[infinite])}. Correct it, "
            "or list it under `missing`."
        )


def _by_level(cells: pd.Series, convert: Callable[[pd.Series], Any]) -> Values:
    """Convert each distinct cell once."""
    codes, levels = pd.factorize(cells)
    values = np.asarray(convert(pd.Series(levels)), dtype=np.float64)
    return np.asarray(np.append(values, np.nan)[codes])  # a missing cell's code is -1


# Numbers


def read_numbers(
    cells: pd.Series, mark: str, missing: list[str], currency: str = ""
) -> tuple[Values, pd.Series]:
    """Return a clean column's values, given its decimal mark, and the cells that are no numbers.

    If `currency` is given, an amount in any other currency is no number.
    """
    if cells.dtype != "str":
        return cells.to_numpy(np.float64, na_value=np.nan), cells.iloc[:0]
    values = _cast(cells, mark)
    if values is None:
        values = _by_level(cells, lambda levels: _parse(levels, mark))
        if currency:
            is_foreign = cells.str.contains(f"[{CURRENCIES.replace(currency, '')}]")
            values = np.where(is_foreign, np.nan, values)
    words = unparsed_cells(cells, values)
    return np.where(np.isin(values, _as_numbers(missing)), np.nan, values), words


def read_plain_numbers(cells: pd.Series) -> Values | None:
    """The quick way for raw text, if it is finite numbers whose points cannot be misread."""
    if cells.dtype != "str" or (values := _cast(cells, ".")) is None or np.isinf(values).any():
        return None
    text = pa.array(cells.array)
    is_certain = pc.any(pc.match_substring_regex(text[:SAMPLE_ROWS], _NO_THOUSANDS)).as_py()
    return values if is_certain or not pc.any(pc.match_substring(text, ".")).as_py() else None


def _cast(cells: pd.Series, mark: str) -> Values | None:
    """The quick way, for text that is nothing but plain numbers and blanks."""
    if pa is None or (mark == "," and cells.str.contains(".", regex=False).any()):
        return None
    text = pa.array((cells.str.replace(",", ".") if mark == "," else cells).array)
    try:
        return np.asarray(pc.if_else(pc.equal(text, ""), None, text).cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _parse(text: pd.Series, mark: str) -> pd.Series:
    tidy = _tidy(text)
    digits = tidy.where(_is_number(tidy, mark)).str.replace(_THOUSANDS[mark], "")
    return digits.str.replace(",", ".").astype(np.float64)


def _tidy(text: pd.Series) -> pd.Series:
    for pattern, replacement in _NUMBER_REWRITES:
        text = text.str.replace(pattern, replacement, regex=True)
    return text


def _is_number(tidy: pd.Series, mark: str) -> pd.Series:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{_THOUSANDS[mark]}][0-9]{{3}})+)"
    digits = f"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    return tidy.str.fullmatch(f"[-+]?(?:{digits}(?:[eE][-+]?[0-9]+)?|(?i:inf|infinity))")


def _marked(text: pd.Series) -> pd.Series:
    return text[text.str.contains("[.,]")]


def count_decimal_marks(text: pd.Series) -> dict[str, int]:
    """For each decimal mark, the cells that are numbers with that mark alone."""
    if (marked := _marked(text)).empty:
        return {".": 0, ",": 0}
    tidy = _tidy(marked)
    point, comma = (_is_number(tidy, mark).to_numpy() for mark in ".,")
    return {".": int((point & ~comma).sum()), ",": int((comma & ~point).sum())}


def detect_decimal_mark(text: pd.Series) -> str | None:
    """The decimal mark that the first rows show, or else all rows."""
    counts = count_decimal_marks(text.head(SAMPLE_ROWS))
    if counts["."] == counts[","]:
        counts = count_decimal_marks(_marked(text).drop_duplicates())
    return None if counts["."] == counts[","] else max(counts, key=counts.__getitem__)


def refuse_ambiguous_marks(text: pd.Series, point_is_usual: bool) -> None:
    """For a column whose mark nothing shows. Between semicolons, 2.402 is often 2,402."""
    marked = _marked(text).drop_duplicates()
    doubtful = marked[_is_number(_tidy(marked), ".")]
    if len(doubtful) and (not point_is_usual or doubtful.str.contains(",").any()):
        raise UserError(
            f"column {text.name!r}, row {doubtful.index[0]}: {doubtful.iloc[0]!r} may have a "
            'decimal mark or a thousands separator. Set `decimal: "."` or `decimal: ","`.'
        )


def describe_number_type(column: Column) -> str:
    if column.duration:
        return "durations"
    unit = " ".join(filter(None, [column.currency, column.unit]))
    return f"numbers in {unit}" if unit else "numbers"


def apply_sentinels(values: Values, column: Column) -> Values:
    """A stand-in such as -999 becomes a gap in its column, and a 1 in that column's marker."""
    if not column.stand_ins:
        return values
    is_stand_in = np.isin(values, column.stand_ins)
    if column.marker_of:
        return is_stand_in.astype(np.float64)
    return np.where(is_stand_in, np.nan, values)


def without_unit(cells: pd.Series, unit: str, missing: list[str]) -> pd.Series:
    """Clean cells such as 88.7 bhp as 88.7. One with another unit stays as it is."""
    if not unit or cells.dtype != "str":
        return cells
    has_unit = cells.str.lower().str.endswith(unit.lower())
    numbers = clean(cells.str[: -len(unit)], missing)
    return numbers.where(has_unit & (numbers.isna() | numbers.str.contains(r"\d$")), cells)


# Yes and no, durations, dates, texts and levels


def read_booleans(cells: pd.Series) -> Values:
    truths = BOOLEAN_WORDS | {"1": True, "1.0": True, "0": False, "0.0": False}
    return _by_level(cells.astype("str"), lambda levels: levels.str.lower().map(truths))


def read_durations(text: pd.Series) -> Values:
    """In days. A number with no unit is none, unless it is 0."""

    def days(levels: pd.Series) -> pd.Series:
        spans = levels.where(levels.str.fullmatch(f"{DURATION}|0")).str.lower()
        for rewrite in _DURATION_REWRITES:
            spans = spans.str.replace(*rewrite, regex=True)
        return pd.to_timedelta(spans, errors="coerce") / _ONE_DAY

    return _by_level(text, days)


def read_dates(text: pd.Series, day_first: bool | None) -> tuple[Values, bool]:
    """Days since 1970, with NaN where there is no date, and whether the day comes first."""
    dates = text.where(text.str.fullmatch(DATE))
    if day_first is None:
        day_first = _find_day_first(dates.dropna().drop_duplicates())

    def days(levels: pd.Series) -> pd.Series:
        # pandas' own `dayfirst` would also turn ISO dates round.
        month_first = r"\2/\1/\3" if day_first else r"\1/\2/\3"
        ordered = levels.str.replace(_DAY_AND_MONTH, month_first, regex=True)
        for rewrite in (_TIME_OF_DAY, _JOINED_TIME):
            ordered = ordered.str.replace(*rewrite, regex=True)
        moments = pd.to_datetime(ordered, format="mixed", errors="coerce", utc=True)
        return (moments - _EPOCH) / _ONE_DAY

    return _by_level(dates, days), day_first


def _day_and_month(text: pd.Series) -> pd.DataFrame:
    """In the order in which they are written."""
    return text.drop_duplicates().str.extract(_DAY_AND_MONTH).dropna().astype(int)


def detect_day_first(text: pd.Series) -> bool | None:
    """What a day above 12 shows. None if no date shows it, or they disagree."""
    day_first, day_second, _ = (_day_and_month(text) > 12).any()
    return bool(day_first) if day_first != day_second else None


def _find_day_first(dates: pd.Series) -> bool:
    if (evident := detect_day_first(dates)) is not None:
        return evident
    parts = _day_and_month(dates)
    doubtful = dates.loc[parts.index[parts[0] != parts[1]]]
    if doubtful.empty:
        return bool((parts[0] > 12).any())
    if (parts[1] <= 12).all() and doubtful.str.match(r"\d+\.").all():
        return True  # nobody writes month.day.year
    raise UserError(
        f"column {dates.name!r}, row {doubtful.index[0]}: {doubtful.iloc[0]!r} may have the day "
        "or the month first. Set `day_first: true` or `day_first: false`."
    )


def read_lengths(texts: pd.Series) -> Values:
    """Of free text. A fraction tells texts of one length apart, so that copied rows are found."""

    def length(text: str) -> float:
        return len(text) + zlib.crc32(text.encode(errors="replace")) / 2**32

    return _by_level(texts.astype("str"), lambda distinct: list(map(length, distinct)))


def read_levels(cells: pd.Series, levels: list[Any]) -> Values:
    """The position of each clean cell among `levels`, or UNSEEN."""
    if cells.dtype.kind == "f":
        return _by_level(cells, lambda found: _match_floats(found.rename(cells.name), levels))
    return _by_level(cells.astype("str"), lambda found: _match_text(found, levels))


def _match_text(found: pd.Series, levels: list[str]) -> Values:
    """A level in another letter case, or 7 for 007, is that level, unless two are so alike."""
    codes = np.array(pd.Index(levels).get_indexer(found), np.float64)
    if (unseen := codes < 0).any():
        alike = defaultdict(list)
        for code, level in enumerate(levels):
            alike[_loosely(level)].append(code)
        matches = (alike[_loosely(text)] for text in found[unseen])
        codes[unseen] = [match[0] if len(match) == 1 else UNSEEN for match in matches]
    return codes


def _loosely(level: str) -> Decimal | str:
    with suppress(InvalidOperation):
        if (number := Decimal(level)).is_finite():
            return number
    return normalize_text(level).casefold()


def _match_floats(found: pd.Series, levels: list[Any]) -> Values:
    """One blank makes pandas read a column of codes as floats, and round the long ones."""
    numbers = np.array([np.nan if isinstance(n := _loosely(str(x)), str) else n for x in levels])
    order = np.argsort(numbers := numbers.astype(np.float64))
    values = found.to_numpy(np.float64)
    slack = np.where((values % 1 == 0) & (abs(values) < EXACT_BELOW), 0, abs(values) * 1e-15)
    if not any(isinstance(level, str) for level in levels):
        slack[np.isin(values, numbers)] = 0
    first = np.searchsorted(numbers[order], values - slack, "left")
    matches = np.searchsorted(numbers[order], values + slack, "right") - first
    if (matches > 1).any():
        one, other = (levels[at] for at in order[first[matches.argmax()] :][:2])
        raise UserError(
            f"column {found.name!r} has come as floats, which cannot tell its level {one!r} from "
            f"{other!r}. Read it as text, as with dtype=str."
        )
    return np.where(matches, order.take(first, mode="clip"), UNSEEN)


# Whole rows


class RowReader:
    """Reads one table, whole or in batches, into the columns that training found.

    A decimal mark or an order of day and month is that of training, unless the cells show another.
    `decimal` is the user's word on the mark, for the columns whose cells do not show it.
    """

    def __init__(self, columns: list[Column], decimal: str | None = None) -> None:
        self._columns, self._decimal = columns, decimal
        self._sources = {column.name: column for column in columns if not column.marker_of}
        self._trained_marks = {column.decimal for column in columns} - {None}
        self._spellings: dict[str, Any] = {}  # by column: its decimal mark, or `day_first`
        self._counts: Counter[tuple[Any, str, str]] = Counter()  # by column, warning and kind
        self._examples: dict[tuple[Any, str, str], str] = {}
        self._empty_columns = list(self._sources)
        self._empty_rows: list[Any] = []
        self._rows = 0

    def read(self, frame: pd.DataFrame, point_is_usual: bool = True) -> Values:
        """A matrix like `Dataset.X`. Other columns are ignored, and the order does not matter."""
        read = self._read_sources(_find_columns(frame, list(self._sources)), point_is_usual)
        self._note_gaps(read, frame.index)
        X = np.empty((len(frame), len(self._columns)))
        for at, column in enumerate(self._columns):
            X[:, at] = apply_sentinels(read[column.marker_of or column.name], column)
        return X

    def warnings(self) -> list[str]:
        said = [
            f"column {name!r} {text.format(kind=kind, count=count, cells=cells)}"
            for (name, text, kind), count in self._counts.items()
            for cells in [self._examples[name, text, kind]]
        ]
        if self._empty_columns and self._rows > 1:
            said.append(f"column(s) {_listed(self._empty_columns)} are empty in every row.")
        if rows := self._empty_rows:
            said.append(f"{len(rows):,} row(s) have no value in any feature, first row {rows[0]}.")
        return said

    def _read_sources(self, raw: dict[str, pd.Series], point_is_usual: bool) -> dict[str, Values]:
        read, others, marks = {}, {}, {}
        for name, column in self._sources.items():
            if point_is_usual and (values := self._read_plain(column, raw[name])) is not None:
                read[name], marks[name] = values, self._spellings.get(name)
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

    def _note_gaps(self, read: dict[str, Values], rows: pd.Index) -> None:
        self._rows += len(rows)
        self._empty_columns = [name for name in self._empty_columns if np.isnan(read[name]).all()]
        self._empty_rows += rows[np.all([np.isnan(one) for one in read.values()], axis=0)].tolist()

    def _common_mark(
        self, marks: set[str | None], unmarked: dict[str, pd.Series], point_is_usual: bool
    ) -> str | None:
        """For the columns that show no decimal mark. With None, each has that of training."""
        shown = marks - {None}
        if len(shown) == len(self._trained_marks) == 1:
            return shown.pop()
        for name, cells in unmarked.items():
            mark = self._sources[name].decimal
            # Whole numbers in training show no mark, so their "." says little between semicolons.
            is_doubtful = shown - self._trained_marks or not (
                shown or point_is_usual or mark == ","
            )
            if mark and is_doubtful and cells.dtype == "str" and name not in self._spellings:
                refuse_ambiguous_marks(cells, point_is_usual=False)
        return None

    def _read_plain(self, column: Column, cells: pd.Series) -> Values | None:
        if column.kind != "number" or column.decimal != "." or column.missing:
            return None
        if (values := read_plain_numbers(cells)) is not None and (values % 1 > 0).any():
            self._settle(column, ".", ".")
        return values

    def _read_column(
        self, column: Column, cells: pd.Series, shown: str | None, common: str | None
    ) -> Values:
        """`shown` is the decimal mark of these cells, and `common` that of all other columns."""
        if column.kind == "date":
            return self._checked(self._dates(column, cells.astype("str")), cells, "dates")
        if column.kind == "text":
            return read_lengths(cells)
        if column.boolean:
            return self._checked(read_booleans(cells), cells, "yes or no")
        if column.kind == "category" and not column.decimal:
            return self._levels(column, cells, cells)
        is_marked = cells.dtype == "str" and cells.str.contains("[.,]").any()
        mark = self._settle(column, shown, common or column.decimal or ".") if is_marked else "."
        values = self._numbers(column, cells, mark)
        if column.kind == "number":
            return values
        return self._levels(column, pd.Series(values, name=cells.name), cells)

    def _numbers(self, column: Column, cells: pd.Series, mark: str) -> Values:
        values, words = read_numbers(cells, mark, column.missing, column.currency)
        if column.duration and len(words) and words.str.fullmatch(DURATION).any():
            words = unparsed_cells(cells, values := read_durations(cells))
        refuse_infinity(values, cells)
        if column.misread_below is not None and cells.dtype.kind == "f":
            # Training read 1.100 as 1100. A caller's pandas.read_csv will have made it 1.1.
            is_small = (values != 0) & (abs(values) < column.misread_below)
            is_misread = (abs(values) < 1000) & ((values % 1 != 0) | is_small)
            self._note(cells[is_misread], _RESTORED)
            values = np.where(is_misread, (values * 1000).round(6), values)
        return self._checked(values, cells, describe_number_type(column), words)

    def _dates(self, column: Column, text: pd.Series) -> Values:
        if not text.str.match(_DAY_AND_MONTH).any():
            return read_dates(text, day_first=False)[0]
        usual = column.day_first if column.shows_day_order else None
        return read_dates(text, self._settle(column, detect_day_first(text), usual))[0]

    def _levels(self, column: Column, values: pd.Series, cells: pd.Series) -> Values:
        codes = read_levels(values, column.levels)
        self._note(cells[codes == UNSEEN], _NEW_LEVEL)
        return codes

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

    def _checked(
        self, values: Values, cells: pd.Series, kind: str, words: pd.Series | None = None
    ) -> Values:
        words = unparsed_cells(cells, values) if words is None else words
        if len(words) >= _MOST_UNREADABLE and np.isnan(values).all():
            raise UserError(
                f"column {cells.name!r} must hold {kind}, but has {quote_cells(words)}."
            )
        self._note(words, UNPARSED_WARNING + " They count as missing.", kind)
        return values

    def _note(self, cells: pd.Series, warning: str, kind: str = "") -> None:
        if len(cells):
            self._counts[cells.name, warning, kind] += len(cells)
            self._examples.setdefault((cells.name, warning, kind), quote_cells(cells))


def _find_columns(frame: pd.DataFrame, wanted: list[str]) -> dict[str, pd.Series]:
    """By their exact names, or else in any letter case."""
    alike = defaultdict(list)
    indexes = [(name, cells) for name, cells in index_columns(frame).items() if name not in frame]
    for name, cells in (*frame.items(), *indexes):
        cells.name = tidy_name(name)
        alike[cells.name.casefold()].append(cells)
    _refuse_lacking([name for name in wanted if name.casefold() not in alike], wanted, frame)
    found = {}
    for name in wanted:
        matches = alike[name.casefold()]
        matches = [cells for cells in matches if cells.name == name] or matches
        if len(matches) > 1:
            names = _listed([cells.name for cells in matches])
            raise UserError(f"column {name!r} could be any of {names}. Rename the others.")
        found[name] = matches[0]
    return found


def _refuse_lacking(lacking: list[str], wanted: list[str], present: Iterable[Any]) -> None:
    if lacking:
        spare = {name.casefold(): name for name in set(map(tidy_name, present)) - set(wanted)}
        nearest = difflib.get_close_matches(lacking[0].casefold(), spare, n=1, cutoff=0.5)
        hint = f" Did you mean {spare[nearest[0]]!r}?" if nearest else ""
        raise UserError(f"the table lacks the column(s) {_listed(lacking)}.{hint}")


def _listed(names: list[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(repr, names[:most])) + more


def as_pandas(frame: Any) -> pd.DataFrame:
    if isinstance(frame, pd.DataFrame):
        return frame
    import narwhals  # scikit-learn needs it too

    known = narwhals.from_native(frame, pass_through=True)
    if not isinstance(known, narwhals.DataFrame | narwhals.LazyFrame):
        raise TypeError(
            f"the table must be a DataFrame with named columns, not {type(frame).__name__}."
        )
    return from_arrow(known.lazy().collect().to_arrow())


def array_as_frame(X: Any) -> pd.DataFrame:
    """Return an array, a sparse matrix or a list of rows as a DataFrame with columns 0, 1, 2, ..."""
    values = X.toarray() if hasattr(X, "toarray") else X
    if np.ndim(values) != 2:
        raise UserError(f"X must have rows and columns, but its shape is {np.shape(values)}.")
    frame = pd.DataFrame(values).infer_objects()
    return frame.set_axis(range(frame.shape[1]), axis="columns")


def from_arrow(table: Any) -> pd.DataFrame:
    """Whole numbers with gaps become floats, as is usual in pandas, unless that rounds them."""
    frame = table.to_pandas(ignore_metadata=True)
    for at, column in enumerate(table.columns):
        is_rounded = column.null_count and frame.iloc[:, at].dtype.kind == "f"
        if is_rounded and column.type == "int64" and frame.iloc[:, at].abs().max() >= EXACT_BELOW:
            frame.isetitem(at, pd.array(column.to_pylist(), "Int64"))
    return frame


def index_columns(frame: pd.DataFrame) -> dict[str, pd.Series]:
    """The levels of an index that have names. Times with no name are called "index"."""
    found = {}
    for at, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(at)
        level = level.to_timestamp() if isinstance(level, pd.PeriodIndex) else level
        if name is not None or level.dtype.kind == "M":
            found[tidy_name("index" if name is None else name)] = pd.Series(level, frame.index)
    return found


class PortableReader:
    """A function from a raw DataFrame to a model's matrix, which says what was odd by warnings."""

    def __init__(
        self, columns: list[dict[str, Any]], source: str | None = None, array_width: int = 0
    ) -> None:
        self.columns = columns  # the fields of each Column
        self.array_width = array_width  # A model that was fitted on an array takes one this wide.
        self.source = source or Path(__file__).read_text("utf-8")

    def __call__(self, frame: Any, with_cells: bool = False) -> Any:
        """`with_cells` gives the frame too, for the user's own model."""
        reader = RowReader([Column(**fields) for fields in self.columns])
        cells = as_pandas(frame) if not self.array_width else array_as_frame(frame)
        if self.array_width and cells.shape[1] != self.array_width:
            raise UserError(
                f"X has {cells.shape[1]} columns, but the model takes {self.array_width}."
            )
        X = reader.read(cells)
        for warning in reader.warnings():
            warnings.warn(warning, stacklevel=2)
        return (cells, X) if with_cells else X

    def __repr__(self) -> str:
        return f"<reader of {len(self.columns)} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled as source text. Bytecode, which cloudpickle stores, loads in one Python only."""
        load = "exec(source, globals()) or PortableReader(columns, source, array_width)"
        return eval, (load, {"__name__": "cells"} | vars(self))
