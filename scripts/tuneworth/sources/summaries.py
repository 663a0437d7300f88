"""This module reads the summaries of prepared datasets. It imports no numeric library."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tuneworth.core.struct import Params
from tuneworth.data.summary import DatasetSummary
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.records import DamagedRecord, read_record


@dataclass(frozen=True)
class TableInspection:
    """This holds what was learned of a table: a summary, or a question if the task is unclear."""

    summary: DatasetSummary | None = None
    # These columns were left out automatically.
    identifiers: list[str] = field(default_factory=list)
    choices: Params = field(default_factory=dict)  # These options spell out the automatic choices.
    # This stores the prepared dataset, so that `decide` reads its file only once.
    save_as: Callable[[PlannedDataset], None] | None = None
    question: str = ""


def read_summary(dataset: PlannedDataset) -> DatasetSummary | None:
    """Return a dataset's summary, or None if it has not been prepared."""
    path = dataset.folder / "summary.json"
    return read_record(path, DatasetSummary) if path.exists() else None


def as_prepared(dataset: PlannedDataset) -> PlannedDataset:
    """Return the planned dataset with its true size in place of the estimates, if it is known."""
    if (summary := read_summary(dataset)) is None:
        return dataset
    return dataset.but(rows=summary.rows, features=summary.features, classes=len(summary.labels))


def checked_path(output_dir: Path, study: str = "") -> Path:
    """Return the result file of the check of a study's datasets, or else of the algorithms."""
    return (
        output_dir / "workflow/checked" / (f"{study}_datasets.json" if study else "algorithms.json")
    )


def checked_networks_path(output_dir: Path) -> Path:
    """Return the result file of the check of the user's own code in the network study."""
    return checked_path(output_dir).with_name("networks.json")


def is_damaged(dataset: PlannedDataset) -> bool:
    """Return whether the dataset's prepared files exist but cannot be read."""
    arrays = dataset.folder / "arrays.npz"
    try:
        return read_summary(dataset) is not None and not zipfile.is_zipfile(arrays)
    except DamagedRecord:
        return True
