"""A first look at a user's file, from which `tuneworth init` writes a config."""

from pathlib import Path
from typing import Any

import numpy as np

from tuneworth.data.advice import advise, find_identifiers
from tuneworth.data.columns import FEW_VALUES, ColumnReader
from tuneworth.data.dataset import Dataset
from tuneworth.data.layout import Table, find_column
from tuneworth.data.prepare import refuse_large_encoding
from tuneworth.data.readers import read_file
from tuneworth.data.tables import build_dataset, without_columns

_MOST_NUMBERED_CLASSES = 30


def survey(path: Path, options: dict[str, Any]) -> dict[str, Any]:
    """The summary without identifier-like columns, or just a `question` if the task is unclear."""
    table = read_file(path, options)
    if "task" not in options:
        task, reason = _infer_task(table, options)
        if task is None:
            return {"question": reason}
        options = options | {"task": task}
    dataset, notes = build_dataset(table, options)
    identifiers = _identifiers(dataset, table, options)
    dataset = without_columns(dataset, identifiers.keys())
    refuse_large_encoding(dataset)
    notes["warnings"] += advise(dataset)
    return dataset.describe() | notes | {"identifiers": identifiers}


def _identifiers(dataset: Dataset, table: Table, options: dict[str, Any]) -> dict[str, str]:
    marked = {find_column(name, table.frame, "") for name in options.get("categorical", [])}
    return {name: why for name, why in find_identifiers(dataset).items() if name not in marked}


def _infer_task(table: Table, options: dict[str, Any]) -> tuple[str | None, str]:
    name = find_column(options["target"], table.frame.columns, "target")
    reader = ColumnReader(table, options)
    values, _, words = reader.numbers(reader.clean(table.frame[name]))
    numbers = values[np.isfinite(values)]
    distinct = np.unique(numbers)
    if len(words) > len(numbers) or len(distinct) <= 2:
        return "classification", ""
    most_classes = _MOST_NUMBERED_CLASSES if (distinct % 1 == 0).all() else FEW_VALUES
    if len(distinct) > min(most_classes, len(numbers) / 2):
        return "regression", ""
    return None, (
        f"The target {name!r} has {len(distinct)} different numbers, from {distinct[0]:g} to "
        f"{distinct[-1]:g}. They could be classes or a quantity."
    )
