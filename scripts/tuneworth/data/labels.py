"""A table's target column: its values, and the rows that have none."""

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.cells import MISSING, TRUTH, cite, refuse_infinity
from tuneworth.data.columns import ColumnReader, are_codes, is_boolean
from tuneworth.data.dataset import Array
from tuneworth.data.layout import Table, find_column, listed_columns
from tuneworth.data.limits import refuse_above_limit, refuse_few_rows
from tuneworth.data.rows import leave_out_repeated_headers, leave_out_totals
from tuneworth.data.settings import DatasetOptions

_NONE_AS_CLASS = ("None", "none", "NONE")  # as in None, Mild, Severe
_SPELLED_MISSING = [word for word in MISSING if word]


def keep_labelled_rows(table: Table, options: DatasetOptions) -> tuple[str, Array]:
    """Drop the other rows from `table`. Gives the target's name and its values."""
    target = find_column(options.target, table.frame.columns, "target")
    if target in listed_columns(table, options, "drop"):
        raise UserError(f"{target!r} is the target, so it cannot be under `drop`.")
    if f"{target}.1" in table.frame.columns and f"{target}.1" not in options.drop:
        raise UserError(f"two columns are called {target!r}. Rename one, or drop '{target}.1'.")
    reader = ColumnReader(table, options)
    leave_out_repeated_headers(table, target)
    leave_out_totals(table, reader)
    is_marked = target in listed_columns(table, options, "categorical")
    cells = _read_target(table.frame[target], reader, options.task, table, is_marked)
    _leave_out_unlabelled(table, target, cells.isna(), options)
    refuse_few_rows(len(table.frame), "have a target")
    return target, cells.dropna().infer_objects().to_numpy()


def _leave_out_unlabelled(
    table: Table, target: str, unlabelled: pd.Series, options: DatasetOptions
) -> None:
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
            warning += f" That includes {cite(words)}."
            warning += " If that is a class, list the target under `categorical`."
        table.warnings.append(warning)
    table.leave_out(rows.index[filled], "with no target")
    table.leave_out(rows.index[~filled], "blank")


def _read_target(
    raw: pd.Series, reader: ColumnReader, task: str | None, table: Table, is_marked: bool
) -> pd.Series:
    """Numbers, booleans or text, with NaN for no target. If marked, only a blank is no class."""
    keep = _SPELLED_MISSING if is_marked and task != "regression" else []
    cells = reader.clean(raw, keep)
    values, _, words = reader.numbers(cells)
    if words.empty and task == "classification" and are_codes(cells, values):
        table.warnings.append(
            f"the target {raw.name!r} spells equal numbers in different ways. Each spelling is a "
            "class."
        )
    elif words.empty and not np.isnan(values).all():
        refuse_infinity(values, cells)
        return pd.Series(values, cells.index)
    mostly_numbers = np.count_nonzero(~np.isnan(values)) > len(words)
    if task == "regression" and not words.empty:
        remedy = (
            "list such words under `missing`" if mostly_numbers else "set `task: classification`"
        )
        raise UserError(
            f"the target {raw.name!r} must be numbers, but has {cite(words)}. Correct that, or "
            f"{remedy}."
        )
    if mostly_numbers and len(words):
        table.warnings.append(
            f"the target {raw.name!r} is mostly numbers, but has {cite(words)}. Each such word is "
            "a class, unless it is listed under `missing`."
        )
    text = reader.clean(raw, keep or _NONE_AS_CLASS).astype("str")
    if text.notna().any() and is_boolean(text.dropna()):
        return _one_spelling(text)
    reader.warn_of_letter_case(text)
    return text


def _one_spelling(text: pd.Series) -> pd.Series:
    """Booleans for true and false, and otherwise the commonest spellings of yes and no."""
    truths = text.str.lower().map(TRUTH)
    if text.dropna().str.lower().isin(["true", "false"]).all():
        return truths
    return truths.map({truth: words.mode()[0] for truth, words in text.groupby(truths)})


def check_target(values: Array, name: str, task: str | None) -> None:
    distinct = pd.unique(values).tolist()
    if len(distinct) == 1:
        raise UserError(
            f"the target {name!r} has one class or value, {distinct[0]!r}: nothing to predict."
        )
    if task == "classification":
        remedy = "If it is a quantity, set `task: regression`."
        refuse_above_limit(len(distinct), "classes", f"the target {name!r}", remedy)
        if 2 * len(distinct) > len(values):
            raise UserError(
                f"the target {name!r} has {len(distinct)} classes in {len(values)} rows. {remedy}"
            )
