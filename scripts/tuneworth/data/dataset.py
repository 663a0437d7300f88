"""The prepared dataset: what every training job reads, whatever the source was."""

import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuneworth.core.errors import describe
from tuneworth.core.struct import Task
from tuneworth.data.settings import RANDOM
from tuneworth.data.summary import Column, Notes, Summary
from tuneworth.store.files import atomic
from tuneworth.store.records import DamagedRecord, read_record, write_record

Array = NDArray[Any]
_IN_SUMMARY = ("task", "columns", "labels", "positive", "stratify", "splitter")


@dataclass(frozen=True)
class Dataset:
    X: Array  # float64. A category is its level's position, a date is in days, and missing is NaN
    y: Array  # for classification, positions in `labels`
    task: Task
    columns: list[Column]
    labels: list[Any]  # the classes, sorted; empty for regression
    positive: int | None = None  # for two classes, the positive one's position
    stratify: bool = False
    splitter: str = RANDOM
    split_by: Array | None = None  # the splitter's column, such as each row's group

    def summary(self, notes: Notes) -> Summary:
        counts = np.bincount(self.y).tolist() if self.labels else []
        fields = {name: getattr(self, name) for name in _IN_SUMMARY} | notes.given()
        return Summary(rows=len(self.y), features=len(self.columns), class_counts=counts, **fields)

    @property
    def is_category(self) -> Array:
        return np.array([column.kind == "category" for column in self.columns])


def save_dataset(dataset: Dataset, folder: Path, notes: Notes) -> None:
    arrays: dict[str, Any] = {"X": dataset.X, "y": dataset.y}
    if dataset.split_by is not None:
        arrays["split_by"] = dataset.split_by
    with atomic(folder / "arrays.npz") as draft:
        np.savez(draft, **arrays)
    write_record(folder / "summary.json", dataset.summary(notes))


def load_dataset(folder: Path, features: bool = True) -> Dataset:
    summary = read_record(folder / "summary.json", Summary)
    fields = {name: getattr(summary, name) for name in _IN_SUMMARY}
    try:
        with np.load(folder / "arrays.npz") as arrays:
            X = arrays["X"] if features else np.empty((summary.rows, 0))
            return Dataset(X, arrays["y"], split_by=arrays.get("split_by"), **fields)
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise DamagedRecord(folder / "arrays.npz", describe(error)) from error
