"""This module infers from the target's values whether the task is classification or regression."""

import numpy as np

from tuneworth.data.column_types.inference import FEW_VALUES, ColumnReader
from tuneworth.data.column_types.labels import are_class_names
from tuneworth.data.reading.column_names import find_column
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions

_MAX_INTEGER_CLASSES = 30


def infer_task(table: RawTable, options: DatasetOptions) -> tuple[str | None, str]:
    """Return the task and "", or else None and a sentence that says why the task is unclear."""
    name = find_column(options.target, table.frame.columns, "target")
    reader = ColumnReader(table, options)
    values, _, unparsed = reader.numbers(reader.clean(table.frame[name]))
    numbers = values[np.isfinite(values)]
    distinct = np.unique(numbers)
    if len(unparsed) > len(numbers) or len(distinct) <= 2:
        return "classification", ""
    max_classes = _MAX_INTEGER_CLASSES if (distinct % 1 == 0).all() else FEW_VALUES
    if len(distinct) > min(max_classes, len(numbers) / 2):
        return "regression", ""
    if are_class_names(table.frame[name], reader, table):
        return "classification", ""
    return None, (
        f"The target {name!r} has {len(distinct)} different numbers, from {distinct[0]:g} to "
        f"{distinct[-1]:g}. They could be classes or a regression target."
    )
