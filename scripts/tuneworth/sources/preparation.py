"""This module reads a planned dataset from its source, and prepares it."""

from pathlib import Path

import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Dataset
from tuneworth.data.prepare import prepare_table
from tuneworth.data.raw.user_columns import row_numbers_by_part
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.reading.readers import read_file, table_from_frame
from tuneworth.data.settings import DatasetOptions, LaterFileOptions
from tuneworth.data.summary import PreparationNotes
from tuneworth.sources.benchmarks import TARGET, benchmark_frame, read_benchmark
from tuneworth.sources.downloads import download, fetch_from_openml
from tuneworth.sources.settings import PlannedDataset, Source
from tuneworth.store.files import file_checksum


def prepare(planned: PlannedDataset) -> tuple[Dataset, PreparationNotes]:
    """Return the prepared dataset and its notes. A file that changed since planning is refused."""
    source = planned.source
    if source.kind == "pmlb":
        download(planned)  # Otherwise pmlb would fetch a missing file itself, unpinned.
    try:
        if planned.is_benchmark:
            dataset, notes = read_benchmark(source, planned.identity)
        else:
            prepared = prepare_table(*read_table(source, planned.options), source.test)
            dataset, notes = prepared.dataset, prepared.notes
    except UserError as error:
        raise UserError(f"dataset {planned.name!r}: {error}") from error
    for path, checksum in planned.files.items():
        if file_checksum(path) != checksum:
            raise UserError(f"{path} changed after the run began. Run again.")
    return dataset, with_identity(notes, planned)


def with_identity(notes: PreparationNotes, planned: PlannedDataset) -> PreparationNotes:
    """Return the notes with the dataset's name and checksum."""
    checksum = planned.identity.checksum
    return notes.but(name=planned.name, checksum=checksum, warnings=notes.warnings)


def read_table(source: Source, options: DatasetOptions) -> tuple[RawTable, DatasetOptions]:
    """Return the source's raw table, and the options with its own target if they name none."""
    if source.kind == "file":
        return read_file(Path(source.key), options), options
    if source.kind == "openml":
        bunch = fetch_from_openml(source)
        frame, targets = bunch.frame, bunch.target_names
    else:
        frame, targets = benchmark_frame(source), [TARGET]
    if options.target is None:
        if len(targets) != 1:
            raise UserError(f"the source names {len(targets)} targets. Set `target` to a column.")
        options = options.but(target=targets[0])
    return table_from_frame(frame), options


def read_raw_cells(planned: PlannedDataset, dataset: Dataset) -> list[pd.DataFrame]:
    """Read the source again, and return the training and test rows that the dataset kept."""
    tables = [read_table(planned.source, planned.identity)[0]]
    if planned.source.test:
        options = LaterFileOptions.of(planned.identity, tables[0].reading.encoding)
        tables.append(read_file(planned.source.test, options))
    numbers = row_numbers_by_part(dataset)
    return [table.frame.loc[rows] for table, rows in zip(tables, numbers, strict=True)]
