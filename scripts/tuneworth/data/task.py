"""Tell from a target's values whether the task is classification or regression."""

import numpy as np

from tuneworth.data.column_types.inference import FEW_VALUES, ColumnReader
from tuneworth.data.column_types.labels import are_class_names
from tuneworth.data.reading.column_names import find_column
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions

_MOST_NUMBERED_CLASSES = 30


def infer_task(table: RawTable, options: DatasetOptions) -> tuple[str | None, str]:
    name = find_column(options.target, table.frame.columns, "target")
    reader = ColumnReader(table, options)
    values, _, words = reader.numbers(reader.clean(table.frame[name]))
    numbers = values[np.isfinite(values)]
    distinct = np.unique(numbers)
    if len(words) > len(numbers) or len(distinct) <= 2:
        return "classification", ""
    most_classes = _MOST_NUMBERED_CLASSES if (distinct % 1 == 0).all() else FEW_VALUES
    if len(distinct) > min(most_classes, len(numbers) / 2):
        return "regression", ""
    if are_class_names(table.frame[name], reader, table):
        return "classification", ""
    return None, (
        f"The target {name!r} has {len(distinct)} different numbers, from {distinct[0]:g} to "
        f"{distinct[-1]:g}. They could be classes or a quantity."
    )
