"""A table of any kind as a Dataset: its rows, target, features and column to split by."""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data import spellings
from tuneworth.data.benchmarks import TARGET, benchmark_frame
from tuneworth.data.columns import ColumnReader, are_codes, cite, is_boolean, refuse_infinity
from tuneworth.data.copies import with_copies_together, without_copies
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.downloads import fetch_from_openml
from tuneworth.data.layout import Table, find_column
from tuneworth.data.limits import MIN_ROWS, refuse_above_limit
from tuneworth.data.readers import read_file, table_from_frame
from tuneworth.data.rows import leave_out_repeated_headers, leave_out_totals
from tuneworth.data.settings import DatasetOptions, Source
from tuneworth.data.splits import splitter_class
from tuneworth.data.summary import Column, Notes
from tuneworth.data.targets import TRUTH, with_target

_NONE_AS_CLASS = ("None", "none", "NONE")  # as in None, Mild, Severe
_SPELLED_MISSING = [word for word in spellings.MISSING if word]
_NO_FEATURES = "no column is left to predict from: all are dropped, constant or identifiers."


def read_table(source: Source, options: DatasetOptions) -> tuple[Dataset, Notes]:
    if source.kind == "file":
        return build_dataset(read_file(Path(source.key), options), options)
    if source.kind == "openml":
        bunch = fetch_from_openml(source)
        frame, targets = bunch.frame, bunch.target_names
    else:
        frame, targets = benchmark_frame(source), [TARGET]
    if options.target is None:
        if len(targets) != 1:
            raise UserError(f"the source names {len(targets)} targets. Set `target` to a column.")
        options = options.but(target=targets[0])
    return build_dataset(table_from_frame(frame), options)


def build_dataset(table: Table, options: DatasetOptions) -> tuple[Dataset, Notes]:
    """The dataset, and notes on what was left out or looks wrong."""
    target, values = _keep_labelled_rows(table, options)
    _check_target(values, target, options.task)
    reader = ColumnReader(table, options)
    left_out = dict.fromkeys(_listed(table, options, "drop"), "listed under `drop`")
    split_by = None
    if getattr(options, key := options.splitter, None) is not None:
        name = find_column(getattr(options, key), table.frame.columns, f"`{key}`")
        if name == target:
            raise UserError(f"{target!r} is the target, so it cannot be the `{key}`.")
        split_by = splitter_class(key).read_column(reader.clean(table.frame[name]), table.warnings)
        left_out[name] = f"is the `{key}`, which decides the splits"
    names = [name for name in table.frame.columns if name != target and name not in left_out]
    X, columns, empty = _read_features(table, reader, names, _listed(table, options, "categorical"))
    dataset = replace(with_target(X, columns, values, options), splitter=key, split_by=split_by)
    return dataset, Notes(
        target=target,
        rows_left_out=dict(table.rows_left_out),
        left_out=left_out | empty,
        reading=table.reading,
        warnings=table.warnings,
    )


def treat_copies(dataset: Dataset, notes: Notes, options: DatasetOptions) -> tuple[Dataset, Notes]:
    """As `duplicates` says. Call it once every column that is no feature is gone."""
    if options.duplicates == "together":
        return with_copies_together(dataset), notes
    if options.duplicates != "drop":
        return dataset, notes
    kept = without_copies(dataset)
    _refuse_few_rows(len(kept.y), "are distinct")
    copies = {"repeating an earlier row": len(dataset.y) - len(kept.y)}
    return kept, notes.but(rows_left_out=notes.rows_left_out | copies) if len(kept.y) < len(
        dataset.y
    ) else notes


def without_columns(dataset: Dataset, names: Collection[str]) -> Dataset:
    keep = [column.name not in names for column in dataset.columns]
    if not any(keep):
        raise UserError(_NO_FEATURES)
    if all(keep):
        return dataset
    return replace(dataset, X=dataset.X[:, keep], columns=list(compress(dataset.columns, keep)))


def _keep_labelled_rows(table: Table, options: DatasetOptions) -> tuple[str, Array]:
    """Drop the other rows from `table`. Gives the target's name and its values."""
    target = find_column(options.target, table.frame.columns, "target")
    if target in _listed(table, options, "drop"):
        raise UserError(f"{target!r} is the target, so it cannot be under `drop`.")
    if f"{target}.1" in table.frame.columns and f"{target}.1" not in options.drop:
        raise UserError(f"two columns are called {target!r}. Rename one, or drop '{target}.1'.")
    reader = ColumnReader(table, options)
    leave_out_repeated_headers(table, target)
    leave_out_totals(table, reader)
    is_marked = target in _listed(table, options, "categorical")
    cells = _read_target(table.frame[target], reader, options.task, table, is_marked)
    _leave_out_unlabelled(table, target, cells.isna(), options)
    _refuse_few_rows(len(table.frame), "have a target")
    return target, cells.dropna().infer_objects().to_numpy()


def _refuse_few_rows(count: int, that: str) -> None:
    if count < MIN_ROWS:
        raise UserError(f"only {count} rows {that}. A study needs {MIN_ROWS}.")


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


def _listed(table: Table, options: DatasetOptions, key: str) -> list[str]:
    return [find_column(name, table.frame.columns, f"`{key}`") for name in getattr(options, key)]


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


def _check_target(values: Array, name: str, task: str | None) -> None:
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


def _read_features(
    table: Table, reader: ColumnReader, names: list[str], categorical: list[str]
) -> tuple[Array, list[Column], dict[str, str]]:
    by_column = np.empty((len(names), len(table.frame)))
    columns: list[Column] = []
    left_out = {}
    for name in names:
        cells = table.frame[name]
        marked = name in categorical or isinstance(cells.dtype, pd.CategoricalDtype)
        values, column = reader.feature(cells, marked)
        absent = np.isnan(values)
        if absent.all():
            left_out[name] = "is empty"
        elif not absent.any() and values.min() == values.max():
            left_out[name] = "has a single value"
        else:
            by_column[len(columns)] = values
            columns.append(column)
    if not columns:
        raise UserError(_NO_FEATURES)
    return np.ascontiguousarray(by_column[: len(columns)].T), columns, left_out
