"""The columns that say how a row is judged: its weight, its group and its time."""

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
    """For the rows that are left in the table."""

    weights: Array | None = None
    split_by: Array | None = None
    groups: Array | None = None  # those that are held out in addition to `split_by`
    no_features: dict[str, str] = field(default_factory=dict)  # and why


def read_roles(table: RawTable, options: DatasetOptions, target: str) -> RoleColumns:
    """Rows with a weight of 0 or with no time are dropped from `table`."""
    roles, reader = RoleColumns(), ColumnReader(table, options)
    time_name = role_column(table, options, TIME, target)
    group_names = role_columns(table, options, GROUP, target)
    weight_name = role_column(table, options, "weight", target)
    weights = None
    if weight_name:
        weights = _read_weights(table.frame[weight_name], reader)
        table.leave_out(weights.index[weights == 0], "with a weight of 0")
        roles.no_features[weight_name] = IS_WEIGHT
    if time_name:
        times = _read_times(table, time_name, options)
        roles.split_by = times[table.frame.index].to_numpy()
    groups = [
        encode_groups(reader.clean(table.frame[name]), table.warnings) for name in group_names
    ]
    roles.no_features |= dict.fromkeys(group_names, IS_GROUP)
    groups.sort(key=np.max)  # the column with the fewest groups leads the split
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
    cells = table.frame[name]
    # The reader's warnings are dropped, since they come again when it is read as a feature.
    values, column = ColumnReader(RawTable(table.frame, table.reading), options).feature(
        cells, False
    )
    if column.kind in ("category", "text") or column.boolean:
        raise UserError(
            f"`time` needs dates or numbers, but column {name!r} has {quote_cells(cells.dropna())}."
        )
    if len(timeless := cells.index[np.isnan(values)]):
        table.warnings.append(
            f"{len(timeless)} row(s) have no {name!r} and are left out, first row {timeless[0]}."
        )
        table.leave_out(timeless, "with no time")
    return pd.Series(values, cells.index)
