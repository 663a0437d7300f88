"""Read and write the summaries of prepared datasets. This imports no numeric library."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from tuneworth.core.struct import Params, Struct
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Summary
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.records import DamagedRecord, read_record, write_record


class ModelReading(Struct):
    """It lies beside a saved model, and says how to read new rows as the model's own were read."""

    table: Summary
    options: DatasetOptions

    @staticmethod
    def path_beside(model: Path) -> Path:
        return model.with_suffix(".reading.json")


@dataclass(frozen=True)
class Survey:
    """What `init` and `decide` learn of a file: a summary, or a question if the task is unclear."""

    summary: Summary | None = None
    identifiers: list[str] = field(default_factory=list)  # left out, though no `drop` names them
    choices: Params = field(default_factory=dict)  # the keys that spell out what `prepare` chose
    # Stores the prepared dataset, so that a decision reads its file once.
    save_as: Callable[[PlannedDataset], None] | None = None
    question: str = ""


def read_summary(dataset: PlannedDataset) -> Summary | None:
    path = dataset.folder / "summary.json"
    return read_record(path, Summary) if path.exists() else None


def save_reading(dataset: PlannedDataset, model: Path) -> None:
    given = dataset.identity.given()
    options = DatasetOptions(**{k: v for k, v in given.items() if k in DatasetOptions.known_keys()})
    table = read_record(dataset.folder / "summary.json", Summary)
    write_record(ModelReading.path_beside(model), ModelReading(table=table, options=options))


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
