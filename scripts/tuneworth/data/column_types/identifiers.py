"""This module finds the columns that only name or number the rows, and so cannot generalise."""

import re

import numpy as np
import pandas as pd

from tuneworth.data.column_types.roles import role_column
from tuneworth.data.column_types.units import find_mixed_units
from tuneworth.data.dataset import Array, Feature
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.reading.column_names import listed_columns
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import TIME, DatasetOptions
from tuneworth.data.summary import IS_IDENTIFIER, MIXES, Column

YEARS = range(1700, 2200)
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|row|nr|no|number)\W*$|^id[\W_]|^unnamed: )|[a-z]I[dD]$"
)
_AGE_NAME = re.compile(r"(?i)(^|[\W_])age($|[\W_])")
_FEW_ROWS = 100  # With fewer rows, a real measurement can fill its range without a repeat.


def identifier_reason(values: Array, column: Column) -> str | None:
    """Return the reason to leave out a column whose values nearly all differ, or else None."""
    if column.kind == "category":
        levels, rows = len(column.levels), np.count_nonzero(~np.isnan(values))
        if levels >= 10 and levels > (0.5 if levels > MAX_LEVELS else 0.9) * rows:
            if mixed := find_mixed_units(pd.Series(column.levels)):
                return MIXES[mixed.kind]
            return f"{IS_IDENTIFIER} ({levels:,} values in {rows:,} rows)"
    elif column.kind == "number" and (values[:100] % 1 == 0).all():
        is_distinct = len(np.unique(values)) > 0.95 * len(values)
        if is_distinct and (_ID_NAME.search(column.name) or _counts_rows(values, column.name)):
            return f"{IS_IDENTIFIER} (a different whole number in nearly every row)"
    return None


def _counts_rows(values: Array, name: str) -> bool:
    """Return whether distinct integers are dense enough in their range to be row numbers."""
    are_years = YEARS.start <= np.nanmin(values) and np.nanmax(values) < YEARS.stop
    if are_years or _AGE_NAME.search(name):
        return False
    is_dense = np.ptp(values) < 1.2 * len(values)
    return bool(is_dense and (len(values) >= _FEW_ROWS or (np.diff(values) > 0).all()))


def find_identifiers(
    features: list[Feature], table: RawTable, options: DatasetOptions
) -> dict[str, str]:
    """Return the reason to leave out each identifier, by name.

    A column under `keep`, `categorical` or `time` is never an identifier.
    """
    exempt = {
        name for key in ("keep", "categorical") for name in listed_columns(table, options, key)
    }
    exempt.add(str(role_column(table, options, TIME, target="")))
    reasons = {feature.column.name: identifier_reason(*feature) for feature in features}
    return {name: reason for name, reason in reasons.items() if reason and name not in exempt}
