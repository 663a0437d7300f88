"""Read and write the summaries of prepared datasets. This imports no numeric library."""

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
    """What `init` and `decide` learn of a file: a summary, or a question if the task is unclear."""

    summary: DatasetSummary | None = None
    identifiers: list[str] = field(default_factory=list)  # left out, though no `drop` names them
    choices: Params = field(default_factory=dict)  # the keys that spell out what `prepare` chose
    # Stores the prepared dataset, so that a decision reads its file once.
    save_as: Callable[[PlannedDataset], None] | None = None
    question: str = ""


def read_summary(dataset: PlannedDataset) -> DatasetSummary | None:
    path = dataset.folder / "summary.json"
    return read_record(path, DatasetSummary) if path.exists() else None


def as_prepared(dataset: PlannedDataset) -> PlannedDataset:
    """With the true counts in place of the plan's estimates, where they are known."""
    if (summary := read_summary(dataset)) is None:
        return dataset
    return dataset.but(rows=summary.rows, features=summary.features, classes=len(summary.labels))


def checked_path(output_dir: Path, study: str = "") -> Path:
    """The output of the check of a study's datasets or, with no study, of the algorithms."""
    return (
        output_dir / "workflow/checked" / (f"{study}_datasets.json" if study else "algorithms.json")
    )


def is_damaged(dataset: PlannedDataset) -> bool:
    """Whether a prepared file is there, but cannot be read."""
    arrays = dataset.folder / "arrays.npz"
    try:
        return read_summary(dataset) is not None and not zipfile.is_zipfile(arrays)
    except DamagedRecord:
        return True
