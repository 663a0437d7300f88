"""A user's file, prepared before any config names it. `init` and `decide` write one from this."""

from functools import partial
from pathlib import Path

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.columns import FEW_VALUES, ColumnReader
from tuneworth.data.dataset import save_dataset
from tuneworth.data.labels import are_class_names
from tuneworth.data.layout import Table, find_column
from tuneworth.data.prepare import Prepared, prepare_table, signed
from tuneworth.data.readers import read_file
from tuneworth.data.settings import DatasetOptions, PlannedDataset
from tuneworth.data.summary import Survey
from tuneworth.store.files import file_checksum

_MOST_NUMBERED_CLASSES = 30


def survey(path: Path, options: DatasetOptions, test: Path | None = None) -> Survey:
    checksums = [file_checksum(file) for file in (path, test) if file]
    table = read_file(path, options)
    if options.task is None:
        task, reason = _infer_task(table, options)
        if task is None:
            return Survey(question=reason)
        options = options.but(task=task)
    prepared = prepare_table(table, options, test)
    given = options.given()
    return Survey(
        summary=prepared.dataset.summary(prepared.notes),
        identifiers=prepared.options.drop[len(options.drop) :],
        choices={k: v for k, v in prepared.options.given().items() if v and v != given.get(k)},
        save_as=partial(_save, prepared, checksums),
    )


def _save(prepared: Prepared, checksums: list[str], planned: PlannedDataset) -> None:
    if list(planned.files.values()) != checksums:
        raise UserError(f"{planned.source.key} changed after the run began. Run again.")
    save_dataset(prepared.dataset, planned.folder, signed(prepared.notes, planned))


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
