"""What each column of a training table holds: numbers, booleans, dates, categories or text."""

from collections.abc import Collection
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tuneworth.data.column_types.cells import (
    BOOLEAN_WORDS,
    CURRENCIES,
    DATE,
    DURATION,
    MISSING,
    SAMPLE_ROWS,
    UNPARSED_WARNING,
    apply_sentinels,
    clean,
    count_decimal_marks,
    describe_number_type,
    detect_day_first,
    detect_decimal_mark,
    normalize_text,
    quote_cells,
    read_booleans,
    read_dates,
    read_durations,
    read_lengths,
    read_levels,
    read_numbers,
    read_plain_numbers,
    refuse_ambiguous_marks,
    refuse_infinity,
    unparsed_cells,
    without_unit,
)
from tuneworth.data.column_types.codes import ZERO_PADDED, are_codes, exceed_float_precision
from tuneworth.data.column_types.sentinels import find_sentinels
from tuneworth.data.column_types.targets import int_if_whole
from tuneworth.data.column_types.texts import is_free_text
from tuneworth.data.column_types.units import NUMBER_WITH_UNIT, find_mixed_units
from tuneworth.data.dataset import Array
from tuneworth.data.reading.column_names import is_listed
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import TIME, DatasetOptions
from tuneworth.data.summary import Column

FEW_VALUES = 10  # so few numbers among words are levels, as in 0, 1, 2, 3+
# pandas reads these as gaps, so in a typed column of text somebody meant them.
LEVELS_IN_TYPED_TEXT = [word for word in MISSING if word.lower() in ("na", "n/a", "none", "null")]
_SAMPLE_CELLS = 200_000
_NEARLY_ALL = 0.9
_MULTIPLES = ("k", "m", "b", "bn")  # beside 5k, a plain 800 is no 800k
_MERGED = (
    "They get the commonest spelling. To keep them apart, list the column under `categorical`."
)
_KEPT_APART = "Codes so short are kept apart. To accept that, list the column under `categorical`."


class ParsedNumbers(NamedTuple):
    values: Array
    column: Column  # how they are spelt
    words: pd.Series  # the cells that gave no value


Coded = tuple[Array, Column]  # a column of Dataset.X, and its entry in Dataset.columns


class ColumnReader:
    """Tries the conversions of cells.py on a table's columns, and adds to its warnings."""

    def __init__(self, table: RawTable, options: DatasetOptions):
        self._frame, self._warnings, self._options = table.frame, table.warnings, options
        self._decimal, self._day_first = options.decimal, options.day_first
        self._point_is_usual, self._is_typed = table.point_is_usual, table.is_typed
        self._missing = [
            normalize_text(str(int_if_whole(word))).strip() for word in options.missing
        ]

    def features(self, cells: pd.Series, categorical: bool) -> list[Coded]:
        """The column, and a marker for each stand-in, so that nothing is lost if it was real."""
        values, column = self.feature(cells, categorical)
        if column.kind != "number" or not (found := self.stand_ins(values, column.name)):
            return [(values, column)]
        markers = [
            column.but(
                name=f"{column.name} is {int_if_whole(one)}", marker_of=column.name, stand_ins=[one]
            )
            for one in found
        ]
        self._warnings += [
            f"column {column.name!r} is {int_if_whole(one)} in {np.sum(values == one):,} row(s), far from "
            f"its other values. That counts as missing, and the feature {marker.name!r} marks it. "
            "To use it as a number, list the column under `keep`."
            for one, marker in zip(found, markers, strict=True)
        ]
        columns = [column.but(stand_ins=found), *markers]
        return [(apply_sentinels(values, one), one) for one in columns]

    def feature(self, raw: pd.Series, categorical: bool) -> Coded:
        notes: dict[str, Any] = {"missing": self._missing} if self._missing else {}
        if not (categorical or notes) and (quick := self._read_plain(raw)) is not None:
            return quick, Column(name=raw.name, kind="number", decimal=".")
        values, column = self._code(raw, categorical)
        refuse_infinity(values, raw)
        if column.kind != "category" and _is_tick_or_blank(values):
            values, column = self._code(raw, categorical=True)
        if raw.dtype.kind == "m":
            notes["duration"] = True
        return values, column.but(name=raw.name, **notes)

    def stand_ins(self, values: Array, name: str) -> list[float]:
        found = find_sentinels(values)
        return [] if found and is_listed(name, self._options.keep) else found

    def clean(self, cells: pd.Series, keep: Collection[str] = ()) -> pd.Series:
        return clean(cells, self._missing, keep)

    def numbers(self, cells: pd.Series) -> ParsedNumbers:
        """Of a clean column. Nearly all of its cells may share a unit, or be durations."""
        bare = self._bare_numbers(cells)
        if 2 * len(words := bare.words) <= (filled := cells.count()):
            return bare
        readings = filter(None, (self._with_unit(cells, words), _durations(cells, words)))
        fitting = [one for one in readings if len(one.words) <= (1 - _NEARLY_ALL) * filled]
        return min(fitting, key=lambda one: len(one.words), default=bare)

    def _bare_numbers(self, cells: pd.Series) -> ParsedNumbers:
        mark = self._find_mark(cells) if cells.dtype == "str" else "."
        values, words = read_numbers(cells, mark, self._missing)
        numbers = ParsedNumbers(values, Column(kind="number", decimal=mark), words)
        return self._in_one_currency(cells, numbers) if cells.dtype == "str" else numbers

    def _in_one_currency(self, cells: pd.Series, numbers: ParsedNumbers) -> ParsedNumbers:
        """Treat currencies as units: nearly all amounts must have the same sign, or none."""
        amounts = cells[~np.isnan(numbers.values)]
        counts = {sign: amounts.str.contains(sign, regex=False).sum() for sign in CURRENCIES}
        if not counts[currency := max(counts, key=counts.__getitem__)]:
            return numbers
        column = numbers.column.but(currency=currency)
        if sum(counts.values()) - counts[currency] <= (1 - _NEARLY_ALL) * len(amounts):
            values, words = read_numbers(cells, str(column.decimal), self._missing, currency)
            return ParsedNumbers(values, column, words)
        values = np.full(len(cells), np.nan)
        return ParsedNumbers(values, column, unparsed_cells(cells, values))

    def _with_unit(self, cells: pd.Series, words: pd.Series) -> ParsedNumbers | None:
        """By the unit that follows most of the numbers."""
        sample = words.iloc[:: len(words) // SAMPLE_ROWS + 1].astype(object)  # for Python's \w
        units = sample.str.extract(NUMBER_WITH_UNIT, expand=False).dropna()
        if 2 * len(units) < len(sample):
            return None
        unit = units.mode()[0]
        if unit.lower() in _MULTIPLES and not set(cells.drop(words.index).dropna()) <= {"0"}:
            return None
        values, column, left = self._bare_numbers(without_unit(cells, unit, self._missing))
        return ParsedNumbers(values, column.but(unit=unit), left)

    def _holds_codes(self, raw: pd.Series, values: Array) -> bool:
        """Whole numbers that name things: padded with zeros, typed as text, or beyond a float."""
        present = ~np.isnan(values)
        if not present.any() or (values[present] % 1).any():
            return False
        if is_listed(raw.name, [getattr(self._options, TIME, "")]):
            return False
        if (
            exceed_float_precision(values)
            and 2 * len(np.unique(values[present])) <= raw[present].nunique()
        ):
            return True
        if raw.dtype != "str":
            return False
        spelled = raw[present].drop_duplicates().str.strip()
        if not spelled.str.isdigit().all():
            return False
        widths, is_padded = spelled.str.len(), spelled.str.match(ZERO_PADDED)
        if is_padded.any() and widths.min() >= widths[is_padded].min():
            return True
        # A word such as "?" explains why numbers are text, and so does a table of nothing else.
        return bool(self._is_typed and present.sum() == raw.count() and self._has_other_types)

    @cached_property
    def _has_other_types(self) -> bool:
        return any(dtype != "str" for dtype in self._frame.dtypes)

    def _read_plain(self, cells: pd.Series) -> Array | None:
        """Most columns of a large table are plain numbers that vary."""
        is_possible = self._point_is_usual and self._decimal != ","
        if not is_possible or (values := read_plain_numbers(cells)) is None:
            return None
        present = values[~np.isnan(values)]
        varies = len(present) and np.ptp(present)
        return values if varies and not self._holds_codes(cells, values) else None

    def _find_mark(self, text: pd.Series) -> str:
        """A column's own cells settle its decimal mark, or else the other columns' do."""
        if mark := self._decimal or detect_decimal_mark(text):
            return mark
        if len(self._table_marks) == 1:
            return next(iter(self._table_marks))
        refuse_ambiguous_marks(text, self._point_is_usual)
        return "."

    @cached_property
    def _table_marks(self) -> set[str]:
        sample = self._frame.select_dtypes("str")
        rows = min(SAMPLE_ROWS, _SAMPLE_CELLS // max(1, sample.shape[1]))
        cells = clean(pd.Series(sample.head(rows).to_numpy().ravel(), dtype="str"), missing=[])
        return {mark for mark, count in count_decimal_marks(cells).items() if count}

    def _code(self, raw: pd.Series, categorical: bool) -> Coded:
        cells = self.clean(raw)
        values, column, words = (self._bare_numbers if categorical else self.numbers)(cells)
        if words.empty and categorical and not are_codes(cells, values):
            refuse_infinity(values, cells)
            codes, category = _category(pd.Series(values))
            return codes, category.but(decimal=column.decimal)
        if categorical or self._holds_codes(raw, values):
            return self._text_category(raw)
        if words.empty or self._mostly(values, words, describe_number_type(column)):
            is_german = column.decimal == "," and not column.unit
            return values, _guard_thousands(column, cells, values) if is_german else column
        if is_boolean(words) and np.isnan(values).all():
            return read_booleans(cells), Column(kind="number", boolean=True)
        if 2 * cells.str.fullmatch(DATE).sum() > len(words):
            days, day_first = read_dates(cells, self._day_first)
            if (words := unparsed_cells(cells, days)).empty or self._mostly(days, words, "dates"):
                shown = self._day_first is not None or detect_day_first(cells) is not None
                return days, Column(kind="date", day_first=day_first, shows_day_order=shown)
        if is_free_text(cells):
            return read_lengths(cells), Column(kind="text")
        if mixed := find_mixed_units(cells):
            self._warnings.append(
                f"column {cells.name!r} mixes {mixed.kind}, so it is not read as numbers: "
                f"{quote_cells(mixed.examples)}. Convert its values to one of them."
            )
        return self._text_category(raw)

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
        warning = UNPARSED_WARNING.format(kind=kind, count=len(words), cells=quote_cells(words))
        self._warnings.append(f"column {words.name!r} {warning} {outcome}.")
        return bool(keep)

    def _text_category(self, raw: pd.Series) -> Coded:
        text = self.clean(raw, LEVELS_IN_TYPED_TEXT if self._is_typed else ()).astype("str")
        return _category(self.in_one_case(text))

    def in_one_case(self, text: pd.Series) -> pd.Series:
        """Values that differ only in letter case get the commonest spelling.

        Case often tells short codes apart, as it does the genotypes AA and Aa. Those are merged
        only where the other spellings are rare enough to be slips.
        """
        counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
        folded = counts.index.str.casefold()
        if not folded.has_duplicates or is_listed(text.name, self._options.categorical):
            return text
        merged: dict[str, str] = {}
        apart, repeats = [], folded.duplicated(keep=False)
        for word, alike in counts[repeats].groupby(folded[repeats]):
            are_slips = alike.iloc[0] >= _NEARLY_ALL * alike.sum() and len(alike) < len(counts)
            if len(word) > 2 or word in BOOLEAN_WORDS or are_slips:
                merged |= dict.fromkeys(alike.index[1:], alike.index[0])
            else:
                apart += list(alike.index)
        for spellings, outcome in ((merged, _MERGED), (apart, _KEPT_APART)):
            if spellings:
                self._warnings.append(
                    f"column {text.name!r} has values that differ from others only in letter "
                    f"case: {quote_cells(text[text.isin(list(spellings))])}. {outcome}"
                )
        return text.map(merged).fillna(text).astype("str") if merged else text


def _durations(cells: pd.Series, words: pd.Series) -> ParsedNumbers | None:
    spans = words[words.str.fullmatch(DURATION)]
    if 2 * len(spans) < len(words) or spans.str.fullmatch(DATE).all():  # such as 14:30:00
        return None
    days = read_durations(cells)
    return ParsedNumbers(
        days, Column(kind="number", decimal=".", duration=True), unparsed_cells(cells, days)
    )


def _guard_thousands(column: Column, cells: pd.Series, values: Array) -> Column:
    """Note how a saved model can tell that pandas has taken 1.100 for 1.1."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if (sizes % 1 != 0).any() or not cells.str.contains(".", regex=False).any():
        return column
    is_unambiguous = len(sizes) and sizes.max() / 1000 < sizes.min() / 2
    return column.but(misread_below=float(min(sizes.min() / 2, 1000)) if is_unambiguous else 0.0)


def is_boolean(text: pd.Series) -> bool:
    return bool(text.drop_duplicates().str.lower().isin(BOOLEAN_WORDS).all())


def _is_tick_or_blank(values: Array) -> bool:
    """Imputing the one value of such a column would erase all that it says."""
    blank = np.isnan(values)
    return bool(blank.any() and not blank.all() and np.ptp(values[~blank]) == 0)


def _category(cells: pd.Series) -> Coded:
    levels = [int_if_whole(level) for level in sorted(cells.dropna().unique().tolist())]
    return read_levels(cells, levels), Column(kind="category", levels=levels)
