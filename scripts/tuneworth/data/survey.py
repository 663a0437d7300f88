"""A first look at a user's file, from which `tuneworth init` writes a config."""

from pathlib import Path

import numpy as np

from tuneworth.data.advice import advise, find_identifiers, warn_of_copies, warn_of_dates
from tuneworth.data.columns import FEW_VALUES, ColumnReader
from tuneworth.data.dataset import Dataset
from tuneworth.data.labels import are_class_names
from tuneworth.data.layout import Table, find_column
from tuneworth.data.prepare import refuse_large_encoding
from tuneworth.data.readers import read_file
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Survey
from tuneworth.data.tables import build_dataset, treat_copies, without_columns

_MOST_NUMBERED_CLASSES = 30
_COPIES_REMEDY = "`duplicates: together` is set, which prevents that."


def survey(path: Path, options: DatasetOptions, has_test_file: bool = False) -> Survey:
    table = read_file(path, options)
    if options.task is None:
        task, reason = _infer_task(table, options)
        if task is None:
            return Survey(question=reason)
        options = options.but(task=task)
    dataset, notes = build_dataset(table, options)
    identifiers = _identifiers(dataset, table, options)
    dataset, notes = treat_copies(without_columns(dataset, identifiers.keys()), notes, options)
    refuse_large_encoding(dataset)
    copies = [] if options.duplicates else warn_of_copies(dataset, _COPIES_REMEDY)
    advice = advise(dataset, options) + ([] if has_test_file else warn_of_dates(dataset))
    notes = notes.but(warnings=notes.warnings + copies + advice)
    return Survey(summary=dataset.summary(notes), identifiers=identifiers, has_copies=bool(copies))


def _identifiers(dataset: Dataset, table: Table, options: DatasetOptions) -> dict[str, str]:
    marked = {find_column(name, table.frame, "") for name in options.categorical}
    found = find_identifiers(dataset, options)
    return {name: why for name, why in found.items() if name not in marked}


def _infer_task(table: Table, options: DatasetOptions) -> tuple[str | None, str]:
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
