"""This module prepares a user's file before any config names it, for `init` and `decide`."""

from functools import partial
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.data.prepare import PreparedDataset, prepare_table
from tuneworth.data.reading.readers import read_file
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.task import infer_task
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import with_identity
from tuneworth.sources.settings import PlannedDataset
from tuneworth.sources.summaries import TableInspection
from tuneworth.store.files import file_checksum


def inspect_file(path: Path, options: DatasetOptions, test: Path | None = None) -> TableInspection:
    """Prepare a file and describe it, or return a question if its task is unclear."""
    checksums = [file_checksum(file) for file in (path, test) if file]
    table = read_file(path, options)
    if options.task is None:
        task, reason = infer_task(table, options)
        if task is None:
            return TableInspection(question=reason)
        options = options.but(task=task)
    return inspect_prepared(prepare_table(table, options, test), options, checksums)


def inspect_prepared(
    prepared: PreparedDataset, options: DatasetOptions, checksums: list[str] | None
) -> TableInspection:
    """Describe a table that was prepared with these options, from files with these checksums."""
    given = options.given()
    return TableInspection(
        summary=prepared.dataset.summary(prepared.notes),
        identifiers=prepared.options.drop[len(options.drop) :],
        choices={
            key: value
            for key, value in prepared.options.given().items()
            if value and value != given.get(key)
        },
        save_as=partial(_save, prepared, checksums),
    )


def _save(prepared: PreparedDataset, checksums: list[str] | None, planned: PlannedDataset) -> None:
    if checksums is not None and list(planned.files.values()) != checksums:
        raise UserError(f"{planned.source.key} changed after the run began. Run again.")
    save_dataset(prepared.dataset, planned.folder, with_identity(prepared.notes, planned))
