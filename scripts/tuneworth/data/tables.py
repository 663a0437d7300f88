"""This module builds a Dataset from a raw table, without any leakage checks."""

from collections.abc import Collection
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.column_types.labels import check_target, keep_labelled_rows
from tuneworth.data.column_types.roles import RoleColumns, read_roles
from tuneworth.data.column_types.targets import with_target
from tuneworth.data.dataset import Array, Dataset, Feature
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
    """Return the dataset, and notes on what was left out or looks wrong."""
    target, values, roles = keep_usable_rows(table, options)
    check_target(values, target, options.task)
    reader = ColumnReader(table, options)
    left_out = dict.fromkeys(listed_columns(table, options, "drop"), LISTED_UNDER_DROP)
    kept = listed_columns(table, options, "keep")
    if both := [name for name in kept if name in left_out]:
        raise UserError(f"column {both[0]!r} is under both `drop` and `keep`. Take it out of one.")
    left_out |= {name: reason for name, reason in roles.excluded.items() if name not in kept}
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
    """Drop the rows of `table` that have no target, no time or a weight of 0.

    Return the target's name, its values, and the weights, groups and times of the remaining rows.
    """
    target, values = keep_labelled_rows(table, options)
    labelled = table.frame.index
    roles = read_roles(table, options, target)
    refuse_few_rows(len(table.frame), "have a weight above 0 and a time")
    return target, values[labelled.isin(table.frame.index)], roles


def without_columns(dataset: Dataset, names: Collection[str]) -> Dataset:
    """Return the dataset without the features that come from these columns of the table."""
    keep = [column.source not in names for column in dataset.columns]
    if not any(keep):
        raise UserError(_NO_FEATURES)
    if all(keep):
        return dataset
    # `compress` gives the same memory layout as the option `drop` does, and so the same checksum.
    X = dataset.X.compress(keep, axis=1)
    return replace(dataset, X=X, columns=list(compress(dataset.columns, keep)))


def _read_features(
    table: RawTable, reader: ColumnReader, names: list[str], categorical: list[str]
) -> tuple[Array, list[Column], dict[str, str]]:
    """Return X, its columns, and the reason for leaving out each empty or constant column.

    The indicators of sentinel values come after all other features.
    """
    X_transposed = np.empty((len(names), len(table.frame)))
    columns: list[Column] = []
    indicators: list[Feature] = []
    left_out = {}
    for name in names:
        cells = table.frame[name]
        is_categorical = name in categorical or isinstance(cells.dtype, pd.CategoricalDtype)
        (values, column), *own_indicators = reader.features(cells, is_categorical)
        is_missing = np.isnan(values)
        if is_missing.all():
            left_out[name] = IS_EMPTY
        elif not is_missing.any() and values.min() == values.max():
            left_out[name] = IS_CONSTANT
        else:
            X_transposed[len(columns)] = values
            columns.append(column)
            indicators += own_indicators
    if not columns:
        raise UserError(_NO_FEATURES)
    X = np.column_stack([X_transposed[: len(columns)].T, *(values for values, _ in indicators)])
    return np.ascontiguousarray(X), columns + [indicator for _, indicator in indicators], left_out
