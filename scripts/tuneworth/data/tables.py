"""A table of any kind as a Dataset: its rows, target, features and column to split by."""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.inference import Coded, ColumnReader
from tuneworth.data.column_types.labels import check_target, keep_labelled_rows
from tuneworth.data.column_types.roles import RoleColumns, read_roles
from tuneworth.data.column_types.targets import with_target
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.limits import refuse_few_rows
from tuneworth.data.reading.column_names import listed_columns
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import (
    IS_CONSTANT,
    IS_EMPTY,
    LISTED_UNDER_DROP,
    Column,
    PreparationNotes,
)

_NO_FEATURES = "no column is left to predict from: all are dropped, constant or identifiers."


def build_dataset(table: RawTable, options: DatasetOptions) -> tuple[Dataset, PreparationNotes]:
    """The dataset, and notes on what was left out or looks wrong."""
    target, values, roles = keep_usable_rows(table, options)
    check_target(values, target, options.task)
    reader = ColumnReader(table, options)
    left_out = dict.fromkeys(listed_columns(table, options, "drop"), LISTED_UNDER_DROP)
    kept = listed_columns(table, options, "keep")
    if both := [name for name in kept if name in left_out]:
        raise UserError(f"column {both[0]!r} is under both `drop` and `keep`. Take it out of one.")
    left_out |= {name: why for name, why in roles.no_features.items() if name not in kept}
    names = [name for name in table.frame.columns if name != target and name not in left_out]
    X, columns, empty = _read_features(
        table, reader, names, listed_columns(table, options, "categorical")
    )
    dataset = replace(
        with_target(X, columns, values, options),
        splitter=options.splitter,
        split_by=roles.split_by,
        groups=roles.groups,
        weights=roles.weights,
        gap=options.gap or 0,
        row_numbers=table.frame.index.to_numpy(),
    )
    return dataset, PreparationNotes(
        target=target,
        target_unit=table.target_unit,
        rows_left_out=dict(table.rows_left_out),
        left_out=left_out | empty,
        reading=table.reading,
        warnings=table.warnings,
    )


def keep_usable_rows(table: RawTable, options: DatasetOptions) -> tuple[str, Array, RoleColumns]:
    """Drop the other rows from `table`. Gives the target's name and values, and the roles."""
    target, values = keep_labelled_rows(table, options)
    labelled = table.frame.index
    roles = read_roles(table, options, target)
    refuse_few_rows(len(table.frame), "have a weight above 0 and a time")
    return target, values[labelled.isin(table.frame.index)], roles


def without_columns(dataset: Dataset, names: Collection[str]) -> Dataset:
    keep = [column.source not in names for column in dataset.columns]
    if not any(keep):
        raise UserError(_NO_FEATURES)
    if all(keep):
        return dataset
    X = dataset.X.compress(keep, axis=1)  # in the layout that `drop` gives, and so the same bytes
    return replace(dataset, X=X, columns=list(compress(dataset.columns, keep)))


def _read_features(
    table: RawTable, reader: ColumnReader, names: list[str], categorical: list[str]
) -> tuple[Array, list[Column], dict[str, str]]:
    by_column = np.empty((len(names), len(table.frame)))
    columns: list[Column] = []
    markers: list[Coded] = []
    left_out = {}
    for name in names:
        cells = table.frame[name]
        marked = name in categorical or isinstance(cells.dtype, pd.CategoricalDtype)
        (values, column), *own_markers = reader.features(cells, marked)
        absent = np.isnan(values)
        if absent.all():
            left_out[name] = IS_EMPTY
        elif not absent.any() and values.min() == values.max():
            left_out[name] = IS_CONSTANT
        else:
            by_column[len(columns)] = values
            columns.append(column)
            markers += own_markers
    if not columns:
        raise UserError(_NO_FEATURES)
    X = np.column_stack([by_column[: len(columns)].T, *(values for values, _ in markers)])
    return np.ascontiguousarray(X), columns + [marker for _, marker in markers], left_out
