"""This module infers whether a column holds numbers, booleans, dates, categories or text."""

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
from tuneworth.data.column_types.letter_case import merge_letter_case
from tuneworth.data.column_types.sentinels import find_sentinels
from tuneworth.data.column_types.targets import int_if_whole
from tuneworth.data.column_types.texts import is_free_text
from tuneworth.data.column_types.units import NUMBER_WITH_UNIT, find_mixed_units
from tuneworth.data.dataset import Array, Feature
from tuneworth.data.reading.column_names import is_listed
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import TIME, DatasetOptions
from tuneworth.data.summary import Column

FEW_VALUES = 10  # This few distinct numbers among words are categories, as in 0, 1, 2, 3+.
# pandas reads these as missing values, so in a typed column of strings they are deliberate.
LEVELS_IN_TYPED_TEXT = [word for word in MISSING if word.lower() in ("na", "n/a", "none", "null")]
_SAMPLE_CELLS = 200_000
_NEARLY_ALL = 0.9
# These are not units, since a plain 800 beside 5k does not mean 800k.
_MULTIPLES = ("k", "m", "b", "bn")


class ParsedNumbers(NamedTuple):
    """This is the result of parsing a column as numbers."""

    values: Array
    column: Column  # This records their decimal mark, unit and currency.
    unparsed: pd.Series  # These cells could not be parsed.


class ColumnReader:
    """A ColumnReader infers the types of a table's columns, and adds to the table's warnings."""

    def __init__(self, table: RawTable, options: DatasetOptions):
        self._frame, self._warnings, self._options = table.frame, table.warnings, options
        self._decimal, self._day_first = options.decimal, options.day_first
        self._point_is_usual, self._is_typed = table.point_is_usual, table.is_typed
        self._missing = [
            normalize_text(str(int_if_whole(word))).strip() for word in options.missing
        ]

    def features(self, cells: pd.Series, categorical: bool) -> list[Feature]:
        """Return the column's feature, and then an indicator for each of its sentinel values.

        The indicator preserves the information if a supposed sentinel was a real value.
        """
        values, column = self.feature(cells, categorical)
        if column.kind != "number" or not (found := self.sentinels(values, column.name)):
            return [Feature(values, column)]
        indicators = [
            column.but(
                name=f"{column.name} is {int_if_whole(value)}",
                marker_of=column.name,
                stand_ins=[value],
            )
            for value in found
        ]
        self._warnings += [
            f"column {column.name!r} is {int_if_whole(value)} in {np.sum(values == value):,} "
            "row(s), far from its other values. That sentinel value counts as missing, and the "
            f"feature {indicator.name!r} marks it. To use it as a number, list the column under "
            "`keep`."
            for value, indicator in zip(found, indicators, strict=True)
        ]
        columns = [column.but(stand_ins=found), *indicators]
        return [Feature(apply_sentinels(values, column), column) for column in columns]

    def feature(self, raw: pd.Series, categorical: bool) -> Feature:
        """Infer a column's type, and return its encoded values with their description."""
        fields: dict[str, Any] = {"missing": self._missing} if self._missing else {}
        if not (categorical or fields) and (plain_numbers := self._read_plain(raw)) is not None:
            return Feature(plain_numbers, Column(name=raw.name, kind="number", decimal="."))
        values, column = self._infer_and_encode(raw, categorical)
        refuse_infinity(values, raw)
        if column.kind != "category" and _is_constant_or_missing(values):
            values, column = self._infer_and_encode(raw, categorical=True)
        if raw.dtype.kind == "m":
            fields["duration"] = True
        return Feature(values, column.but(name=raw.name, **fields))

    def sentinels(self, values: Array, name: str) -> list[float]:
        """Return a column's sentinel values, unless it is listed under `keep`."""
        found = find_sentinels(values)
        return [] if found and is_listed(name, self._options.keep) else found

    def clean(self, cells: pd.Series, keep: Collection[str] = ()) -> pd.Series:
        """Return the stripped cells, with NaN for each missing value that is not in `keep`."""
        return clean(cells, self._missing, keep)

    def numbers(self, cells: pd.Series) -> ParsedNumbers:
        """Parse clean cells as plain numbers, or else as numbers with one unit, or as durations."""
        bare = self._bare_numbers(cells)
        if 2 * len(unparsed := bare.unparsed) <= (filled := cells.count()):
            return bare
        attempts = filter(
            None, (self._with_unit(cells, unparsed), _parse_durations(cells, unparsed))
        )
        successful = [
            attempt for attempt in attempts if len(attempt.unparsed) <= (1 - _NEARLY_ALL) * filled
        ]
        return min(successful, key=lambda attempt: len(attempt.unparsed), default=bare)

    def _bare_numbers(self, cells: pd.Series) -> ParsedNumbers:
        mark = self._find_decimal_mark(cells) if cells.dtype == "str" else "."
        values, unparsed = read_numbers(cells, mark, self._missing)
        numbers = ParsedNumbers(values, Column(kind="number", decimal=mark), unparsed)
        return self._in_one_currency(cells, numbers) if cells.dtype == "str" else numbers

    def _in_one_currency(self, cells: pd.Series, numbers: ParsedNumbers) -> ParsedNumbers:
        """Treat currencies as units: nearly all amounts must have the same sign, or none."""
        amounts = cells[~np.isnan(numbers.values)]
        counts = {sign: amounts.str.contains(sign, regex=False).sum() for sign in CURRENCIES}
        if not counts[currency := max(counts, key=counts.__getitem__)]:
            return numbers
        column = numbers.column.but(currency=currency)
        if sum(counts.values()) - counts[currency] <= (1 - _NEARLY_ALL) * len(amounts):
            values, unparsed = read_numbers(cells, str(column.decimal), self._missing, currency)
            return ParsedNumbers(values, column, unparsed)
        values = np.full(len(cells), np.nan)
        return ParsedNumbers(values, column, unparsed_cells(cells, values))

    def _with_unit(self, cells: pd.Series, unparsed: pd.Series) -> ParsedNumbers | None:
        """Parse the cells with their commonest unit, or return None if most have no unit."""
        # With the object dtype, \w matches any script.
        sample = unparsed.iloc[:: len(unparsed) // SAMPLE_ROWS + 1].astype(object)
        units = sample.str.extract(NUMBER_WITH_UNIT, expand=False).dropna()
        if 2 * len(units) < len(sample):
            return None
        unit = units.mode()[0]
        if unit.lower() in _MULTIPLES and not set(cells.drop(unparsed.index).dropna()) <= {"0"}:
            return None
        values, column, left = self._bare_numbers(without_unit(cells, unit, self._missing))
        return ParsedNumbers(values, column.but(unit=unit), left)

    def _holds_codes(self, raw: pd.Series, values: Array) -> bool:
        """Return whether integers are codes: zero-padded, typed as strings, or very long."""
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
        # Strings are not deliberate if a word such as "?" forced them, or if all columns are
        # strings.
        return bool(self._is_typed and present.sum() == raw.count() and self._has_other_types)

    @cached_property
    def _has_other_types(self) -> bool:
        return any(dtype != "str" for dtype in self._frame.dtypes)

    def _read_plain(self, cells: pd.Series) -> Array | None:
        """Parse varying plain numbers quickly, or return None. Most columns are of this kind."""
        is_possible = self._point_is_usual and self._decimal != ","
        if not is_possible or (values := read_plain_numbers(cells)) is None:
            return None
        present = values[~np.isnan(values)]
        varies = len(present) and np.ptp(present)
        return values if varies and not self._holds_codes(cells, values) else None

    def _find_decimal_mark(self, text: pd.Series) -> str:
        """Return the decimal mark that the column's cells show, or else that of other columns."""
        if mark := self._decimal or detect_decimal_mark(text):
            return mark
        if len(self._table_marks) == 1:
            return next(iter(self._table_marks))
        refuse_ambiguous_marks(text, self._point_is_usual)
        return "."

    @cached_property
    def _table_marks(self) -> set[str]:
        """These are the decimal marks that the table's first rows show."""
        sample = self._frame.select_dtypes("str")
        rows = min(SAMPLE_ROWS, _SAMPLE_CELLS // max(1, sample.shape[1]))
        cells = clean(pd.Series(sample.head(rows).to_numpy().ravel(), dtype="str"), missing=[])
        return {mark for mark, count in count_decimal_marks(cells).items() if count}

    def _infer_and_encode(self, raw: pd.Series, categorical: bool) -> Feature:
        """Try numbers, booleans, dates and free text in turn, and fall back on categories."""
        cells = self.clean(raw)
        values, column, unparsed = (self._bare_numbers if categorical else self.numbers)(cells)
        if unparsed.empty and categorical and not are_codes(cells, values):
            refuse_infinity(values, cells)
            codes, category = _encode_category(pd.Series(values))
            return Feature(codes, category.but(decimal=column.decimal))
        if categorical or self._holds_codes(raw, values):
            return self._text_category(raw)
        if unparsed.empty or self._accept_despite_unparsed(
            values, unparsed, describe_number_type(column)
        ):
            has_decimal_comma = column.decimal == "," and not column.unit
            return Feature(
                values, _with_misread_limit(column, cells, values) if has_decimal_comma else column
            )
        if is_boolean(unparsed) and np.isnan(values).all():
            return Feature(read_booleans(cells), Column(kind="number", boolean=True))
        if 2 * cells.str.fullmatch(DATE).sum() > len(unparsed):
            days, day_first = read_dates(cells, self._day_first)
            if (unparsed := unparsed_cells(cells, days)).empty or self._accept_despite_unparsed(
                days, unparsed, "dates"
            ):
                shown = self._day_first is not None or detect_day_first(cells) is not None
                return Feature(
                    days, Column(kind="date", day_first=day_first, shows_day_order=shown)
                )
        if is_free_text(cells):
            return Feature(read_lengths(cells), Column(kind="text"))
        if mixed := find_mixed_units(cells):
            self._warnings.append(
                f"column {cells.name!r} mixes {mixed.kind}, so it is not read as numbers: "
                f"{quote_cells(mixed.examples)}. Convert its values to one of them."
            )
        return self._text_category(raw)

    def _accept_despite_unparsed(self, values: Array, unparsed: pd.Series, kind: str) -> bool:
        """Return whether to keep the parsed values, and treat the unparsed cells as missing.

        If the parsed values dominate, the unparsed cells are reported either way.
        """
        read = values[~np.isnan(values)]
        distinct = len(np.unique(read))
        if len(read) < len(unparsed) and distinct <= max(FEW_VALUES, unparsed.nunique()):
            return False
        if unparsed.nunique() > max(FEW_VALUES, distinct / 10) and (read % 1 == 0).all():
            # So many different words are not typos, so the numbers are codes like them.
            return False
        keep = distinct > FEW_VALUES or unparsed.value_counts().max() == 1
        outcome = (
            "They count as missing. To accept that, list them under `missing`"
            if keep
            else "It is read as categories. To accept that, list it under `categorical`"
        )
        warning = UNPARSED_WARNING.format(
            kind=kind, count=len(unparsed), cells=quote_cells(unparsed)
        )
        self._warnings.append(f"column {unparsed.name!r} {warning} {outcome}.")
        return bool(keep)

    def _text_category(self, raw: pd.Series) -> Feature:
        text = self.clean(raw, LEVELS_IN_TYPED_TEXT if self._is_typed else ()).astype("str")
        return _encode_category(self.in_one_case(text))

    def in_one_case(self, text: pd.Series) -> pd.Series:
        """Merge values that differ only in letter case, unless the column is `categorical`."""
        if is_listed(text.name, self._options.categorical):
            return text
        return merge_letter_case(text, self._warnings)


def _parse_durations(cells: pd.Series, unparsed: pd.Series) -> ParsedNumbers | None:
    spans = unparsed[unparsed.str.fullmatch(DURATION)]
    # A cell such as 14:30:00 is a time of day.
    if 2 * len(spans) < len(unparsed) or spans.str.fullmatch(DATE).all():
        return None
    days = read_durations(cells)
    return ParsedNumbers(
        days, Column(kind="number", decimal=".", duration=True), unparsed_cells(cells, days)
    )


def _with_misread_limit(column: Column, cells: pd.Series, values: Array) -> Column:
    """Set `misread_below`, by which a saved model notices that pandas read 1.100 as 1.1."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    if (sizes % 1 != 0).any() or not cells.str.contains(".", regex=False).any():
        return column
    is_unambiguous = len(sizes) and sizes.max() / 1000 < sizes.min() / 2
    return column.but(misread_below=float(min(sizes.min() / 2, 1000)) if is_unambiguous else 0.0)


def is_boolean(text: pd.Series) -> bool:
    """Return whether every cell is true, false, yes or no."""
    return bool(text.drop_duplicates().str.lower().isin(BOOLEAN_WORDS).all())


def _is_constant_or_missing(values: Array) -> bool:
    """Return whether a column has one value and blanks, so that imputing would erase it."""
    blank = np.isnan(values)
    return bool(blank.any() and not blank.all() and np.ptp(values[~blank]) == 0)


def _encode_category(cells: pd.Series) -> Feature:
    levels = [int_if_whole(level) for level in sorted(cells.dropna().unique().tolist())]
    return Feature(read_levels(cells, levels), Column(kind="category", levels=levels))
