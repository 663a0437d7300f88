"""This module reads the target column, and drops the rows that have no target."""

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import (
    BOOLEAN_WORDS,
    MISSING,
    describe_number_type,
    quote_cells,
    refuse_infinity,
)
from tuneworth.data.column_types.codes import are_codes
from tuneworth.data.column_types.inference import LEVELS_IN_TYPED_TEXT, ColumnReader, is_boolean
from tuneworth.data.column_types.targets import int_if_whole
from tuneworth.data.dataset import Array
from tuneworth.data.limits import refuse_above_limit, refuse_few_rows
from tuneworth.data.reading.column_names import find_column, listed_columns
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.reading.rows import drop_repeated_headers, drop_total_rows
from tuneworth.data.settings import DatasetOptions

_INTEGER = r"[-+]?(?:0|[1-9]\d*)"
# "None" is a class in a target such as None, Mild, Severe.
_NONE_AS_CLASS = ("None", "none", "NONE")
_SPELLED_MISSING = [word for word in MISSING if word]


def keep_labelled_rows(table: RawTable, options: DatasetOptions) -> tuple[str, Array]:
    """Drop the rows of `table` that have no target, and return the target's name and values."""
    target = find_column(options.target, table.frame.columns, "target")
    if target in listed_columns(table, options, "drop"):
        raise UserError(f"{target!r} is the target, so it cannot be under `drop`.")
    if f"{target}.1" in table.frame.columns and f"{target}.1" not in options.drop:
        raise UserError(f"two columns are called {target!r}. Rename one, or drop '{target}.1'.")
    reader = ColumnReader(table, options)
    drop_repeated_headers(table, target)
    drop_total_rows(table, reader)
    is_categorical = target in listed_columns(table, options, "categorical")
    if options.task == "regression":
        cells = _read_regression_target(table.frame[target], reader, table)
    else:
        cells = _read_classes(table.frame[target], reader, table, is_categorical)
    _drop_unlabelled_rows(table, target, cells.isna(), options)
    refuse_few_rows(len(table.frame), "have a target")
    return target, cells.dropna().infer_objects().to_numpy()


def _drop_unlabelled_rows(
    table: RawTable, target: str, unlabelled: pd.Series, options: DatasetOptions
) -> None:
    """Drop the unlabelled rows, and warn of those that are not entirely blank."""
    rows, reader = table.frame[unlabelled], ColumnReader(table, options)
    filled = pd.Series(False, rows.index)
    for name in rows:
        filled |= reader.clean(rows[name]).notna()
        if filled.all():
            break
    if filled.any():
        warning = (
            f"{filled.sum()} row(s) have no target and are left out, first row {filled.idxmax()}."
        )
        spelled = rows.loc[filled, target].dropna().astype("str").str.strip()
        if options.task != "regression" and len(words := spelled[spelled.isin(_SPELLED_MISSING)]):
            warning += f" That includes {quote_cells(words)}."
            warning += " If that is a class, list the target under `categorical`."
        table.warnings.append(warning)
    table.leave_out(rows.index[filled], "with no target")
    table.leave_out(rows.index[~filled], "blank")


def _read_regression_target(raw: pd.Series, reader: ColumnReader, table: RawTable) -> pd.Series:
    """Return the target as numbers, with NaN where it is missing."""
    values, column, unparsed = reader.numbers(cells := reader.clean(raw))
    if len(unparsed):
        mostly_numbers = np.count_nonzero(~np.isnan(values)) > len(unparsed)
        remedy = (
            "list such words under `missing`" if mostly_numbers else "set `task: classification`"
        )
        raise UserError(
            f"the target {raw.name!r} must be {describe_number_type(column)}, but has "
            f"{quote_cells(unparsed)}. Correct that, or {remedy}."
        )
    # 0 is no sentinel value, since a target such as an insurance claim is often 0.
    _refuse_invalid_numbers(
        cells, values, [value for value in reader.sentinels(values, raw.name) if value]
    )
    table.target_unit = column.unit
    if column.duration or raw.dtype.kind == "m":
        table.target_unit = "days"
        table.warnings.append(
            f"the target {raw.name!r} is a duration. Its errors and predictions are in days."
        )
    return pd.Series(values, cells.index)


def _refuse_invalid_numbers(cells: pd.Series, values: Array, sentinels: list[float]) -> None:
    """Raise a UserError if the target has an infinity or a sentinel value."""
    refuse_infinity(values, cells)
    if sentinels:
        rows = cells.index[values == sentinels[0]]
        raise UserError(
            f"the target {cells.name!r} is {int_if_whole(sentinels[0])} in {len(rows):,} "
            f"row(s), first row {rows[0]}, far from its other values. If that is a sentinel for "
            "“unknown”, list it under `missing`. If it is real, list the target under `keep`."
        )


def _read_classes(
    raw: pd.Series, reader: ColumnReader, table: RawTable, is_categorical: bool
) -> pd.Series:
    """Return the class labels as they were given, with NaN where the target is missing.

    If the target is listed under `categorical`, only a blank cell counts as missing.
    """
    is_text = table.is_typed and _is_text(raw)
    keep = _SPELLED_MISSING if is_categorical else LEVELS_IN_TYPED_TEXT if is_text else []
    values, _, unparsed = reader.numbers(cells := reader.clean(raw, keep))
    if unparsed.empty and not np.isnan(values).all():
        _refuse_invalid_numbers(
            cells, values, [] if is_categorical else reader.sentinels(values, raw.name)
        )
        labels = cells.mask(np.isnan(values)) if cells.dtype == "str" else cells
        if not is_text:
            return _number_labels(labels, values, table.is_typed)
    else:
        if np.count_nonzero(~np.isnan(values)) > len(unparsed):
            table.warnings.append(
                f"the target {raw.name!r} is mostly numbers, but has {quote_cells(unparsed)}. "
                "Each such word is a class, unless it is listed under `missing`."
            )
        labels = reader.clean(raw, keep or _NONE_AS_CLASS).astype("str")
        if labels.notna().any() and is_boolean(labels.dropna()):
            labels = _unify_booleans(labels, as_booleans=not is_text)
        else:
            _refuse_ambiguous_class(reader.clean(raw, LEVELS_IN_TYPED_TEXT)[labels.isna()].dropna())
            labels = reader.in_one_case(labels)
    return _original_spellings(labels, raw) if is_text else labels


def _refuse_ambiguous_class(cells: pd.Series) -> None:
    """Raise a UserError for cells such as NA, which may mean North America or a missing value."""
    if len(cells):
        raise UserError(
            f"the target {cells.name!r} has {quote_cells(cells)}, in {len(cells):,} row(s) in "
            "all. If that is a class, list the target under `categorical`. If it means that the "
            f"class is unknown, list {cells.iloc[0]!r} under `missing`, and those rows are left "
            "out."
        )


def _is_text(cells: pd.Series) -> bool:
    is_category = isinstance(cells.dtype, pd.CategoricalDtype)
    return bool((cells.cat.categories if is_category else cells).dtype == "str")


def are_class_names(raw: pd.Series, reader: ColumnReader, table: RawTable) -> bool:
    """Return whether a target's numbers are clearly labels: categorical, strings or zero-padded."""
    cells = reader.clean(raw)
    is_category = isinstance(raw.dtype, pd.CategoricalDtype)
    return (
        is_category
        or (table.is_typed and _is_text(raw))
        or are_codes(cells, reader.numbers(cells).values)
    )


def _number_labels(cells: pd.Series, values: Array, is_typed: bool) -> pd.Series:
    """Return numeric labels. Integers stay exact, and a spelling such as 007 stays text."""
    given, floats = cells.dropna(), pd.Series(values, cells.index)
    if cells.dtype.kind in "iu":
        return cells.astype(object)
    if cells.dtype != "str":
        return floats if is_typed else _integers_if_whole(floats)
    spellings = given.drop_duplicates()
    if spellings.str.fullmatch(_INTEGER).all() and floats.abs().max() < 2**63:
        integers = pd.Series(list(map(int, spellings)), spellings.to_numpy(), object)
        return integers.reindex(cells.to_numpy()).set_axis(cells.index)
    if are_codes(cells, values) or not _are_numerals(spellings, floats[spellings.index]):
        return cells
    return _integers_if_whole(floats) if spellings.str.fullmatch(_INTEGER).any() else floats


def _are_numerals(spellings: pd.Series, values: pd.Series) -> bool:
    """Return whether the cells are plain numerals, unlike 10%, $5 or 1,000."""
    return bool(np.isclose(pd.to_numeric(spellings.str.replace(",", "."), "coerce"), values).all())


def _integers_if_whole(floats: pd.Series) -> pd.Series:
    is_whole = (floats.dropna() % 1 == 0).all() and floats.abs().max() < 2**63
    return floats.astype("Int64").astype(object) if is_whole else floats


def _original_spellings(labels: pd.Series, raw: pd.Series) -> pd.Series:
    """Return each label in the caller's commonest spelling, so that predictions match theirs."""
    return labels.map(
        {label: spellings.mode()[0] for label, spellings in raw.astype("str").groupby(labels)}
    )


def _unify_booleans(text: pd.Series, as_booleans: bool) -> pd.Series:
    """Return booleans for true and false, or else the commonest spellings of yes and no."""
    booleans = text.str.lower().map(BOOLEAN_WORDS)
    if as_booleans and text.dropna().str.lower().isin(["true", "false"]).all():
        return booleans
    return booleans.map({boolean: words.mode()[0] for boolean, words in text.groupby(booleans)})


def check_target(values: Array, name: str, task: str | None) -> None:
    """Raise a UserError if the target is constant, or has too many classes."""
    distinct = pd.unique(values).tolist()
    if len(distinct) == 1:
        raise UserError(
            f"the target {name!r} has one class or value, {distinct[0]!r}: nothing to predict."
        )
    if task == "classification":
        remedy = "If it is a regression target, set `task: regression`."
        refuse_above_limit(len(distinct), "classes", f"the target {name!r}", remedy)
        if 2 * len(distinct) > len(values):
            raise UserError(
                f"the target {name!r} has {len(distinct)} classes in {len(values)} rows. {remedy}"
            )
