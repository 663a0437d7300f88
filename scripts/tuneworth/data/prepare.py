"""From any source to a Dataset that is fit to study, with the notes for its summary."""

from tuneworth.core.errors import UserError
from tuneworth.data.advice import advise, warn_of_copies, warn_of_dates
from tuneworth.data.benchmarks import read_benchmark
from tuneworth.data.dataset import Dataset
from tuneworth.data.downloads import download
from tuneworth.data.holdout_file import with_test_file
from tuneworth.data.limits import MAX_LEVELS, refuse_above_limit
from tuneworth.data.settings import PlannedDataset
from tuneworth.data.summary import Notes
from tuneworth.data.tables import build_dataset, read_table, treat_copies
from tuneworth.store.files import file_checksum


def prepare(planned: PlannedDataset) -> tuple[Dataset, Notes]:
    source, identity = planned.source, planned.identity
    if source.kind == "pmlb":
        download(planned)  # or else pmlb would fetch a missing file itself, unpinned
    try:
        dataset, notes = (
            read_benchmark(source, identity) if planned.is_benchmark else _table(planned)
        )
    except UserError as error:
        raise UserError(f"dataset {planned.name!r}: {error}") from error
    return dataset, notes.but(
        name=planned.name, checksum=identity.checksum, warnings=notes.warnings
    )


def refuse_large_encoding(dataset: Dataset) -> None:
    levels = {column.name: len(column.levels) or 1 for column in dataset.columns}
    for name, count in levels.items():
        refuse_above_limit(count, "levels", f"column {name!r}", "Add it to `drop`.")
    cells = len(dataset.y) * sum(min(count, MAX_LEVELS) for count in levels.values())
    refuse_above_limit(cells, "cells", "with a column for each level, the table")


def _table(planned: PlannedDataset) -> tuple[Dataset, Notes]:
    source, identity = planned.source, planned.identity
    table, options = read_table(source, identity)
    dataset, notes = treat_copies(*build_dataset(table, options), options)
    copies = [] if planned.accepts_copies else warn_of_copies(dataset)
    advice = advise(dataset, options) + ([] if source.test else warn_of_dates(dataset))
    notes = notes.but(warnings=notes.warnings + copies + advice)
    if source.test:
        dataset, notes = with_test_file(dataset, notes, table, source.test, options)
    for path, checksum in planned.files.items():
        if file_checksum(path) != checksum:
            raise UserError(f"{path} changed after the run began. Run again.")
    refuse_large_encoding(dataset)
    return dataset, notes
