"""This module reads the columns that give each row its weight, its groups and its time."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import quote_cells
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.dataset import Array
from tuneworth.data.reading.column_names import find_column
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import GROUP, TIME, DatasetOptions
from tuneworth.data.summary import IS_GROUP, IS_WEIGHT


@dataclass
class RoleColumns:
    """These arrays cover the table's remaining rows, and become the fields of a Dataset."""

    weights: Array | None = None
    split_by: Array | None = None
    groups: Array | None = None
    # This maps each weight or group column to the reason why it is not used as a feature.
    excluded: dict[str, str] = field(default_factory=dict)


def read_roles(table: RawTable, options: DatasetOptions, target: str) -> RoleColumns:
    """Read the weight, group and time columns, and drop rows with a weight of 0 or no time."""
    roles, reader = RoleColumns(), ColumnReader(table, options)
    time_name = role_column(table, options, TIME, target)
    group_names = role_columns(table, options, GROUP, target)
    weight_name = role_column(table, options, "weight", target)
    weights = None
    if weight_name:
        weights = _read_weights(table.frame[weight_name], reader)
        table.leave_out(weights.index[weights == 0], "with a weight of 0")
        roles.excluded[weight_name] = IS_WEIGHT
    if time_name:
        times = _read_times(table, time_name, options)
        roles.split_by = times[table.frame.index].to_numpy()
    groups = [
        encode_groups(reader.clean(table.frame[name]), table.warnings) for name in group_names
    ]
    roles.excluded |= dict.fromkeys(group_names, IS_GROUP)
    groups.sort(key=np.max)  # The column with the fewest groups comes first.
    if groups and not time_name:
        roles.split_by = groups.pop(0)
    if groups:
        roles.groups = np.column_stack(groups) if len(groups) > 1 else groups[0]
    roles.weights = None if weights is None else weights[table.frame.index].to_numpy()
    return roles


def role_columns(table: RawTable, options: DatasetOptions, key: str, target: str) -> list[str]:
    """Return the table's names of the columns that the option `key` names."""
    if (given := options.weight if key == "weight" else options.split_columns.get(key)) is None:
        return []
    listed = given if isinstance(given, list) else [given]
    names = [find_column(name, table.frame.columns, f"`{key}`") for name in listed]
    if target in names:
        raise UserError(f"{target!r} is the target, so it cannot be the `{key}`.")
    return list(dict.fromkeys(names))


def role_column(table: RawTable, options: DatasetOptions, key: str, target: str) -> str | None:
    """Return the first column that the option `key` names, or None."""
    return next(iter(role_columns(table, options, key, target)), None)


def encode_groups(cells: pd.Series, warnings: list[str]) -> Array:
    """Number the groups by first appearance, so that a file's format cannot change a split."""
    codes, _ = cells.factorize()
    if (is_missing := codes < 0).any():
        warnings.append(
            f"{is_missing.sum()} row(s) have no {cells.name!r}, first row "
            f"{cells.index[is_missing][0]}. Each counts as a group of its own."
        )
        codes[is_missing] = codes.max() + 1 + np.arange(is_missing.sum())
    return np.asarray(codes, dtype=np.int64)


def _read_weights(cells: pd.Series, reader: ColumnReader) -> pd.Series:
    values = reader.numbers(reader.clean(cells))[0]
    if (wrong := ~(np.isfinite(values) & (values >= 0))).any():
        raise UserError(
            f"each `weight` must be a number, 0 or above, but column {cells.name!r} has "
            f"{quote_cells(cells[wrong].astype('str').fillna(''))}."
        )
    return pd.Series(values, cells.index)


def _read_times(table: RawTable, name: str, options: DatasetOptions) -> pd.Series:
    """Return the times as numbers, and drop the rows of `table` that have none."""
    cells = table.frame[name]
    # These warnings are discarded, since they recur when the column is read as a feature.
    values, column = ColumnReader(RawTable(table.frame, table.reading), options).feature(
        cells, categorical=False
    )
    if column.kind in ("category", "text") or column.boolean:
        raise UserError(
            f"`time` needs dates or numbers, but column {name!r} has {quote_cells(cells.dropna())}."
        )
    if len(rows_without_time := cells.index[np.isnan(values)]):
        table.warnings.append(
            f"{len(rows_without_time)} row(s) have no {name!r} and are left out, first row "
            f"{rows_without_time[0]}."
        )
        table.leave_out(rows_without_time, "with no time")
    return pd.Series(values, cells.index)
