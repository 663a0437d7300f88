"""The prepared dataset: what every training job reads, whatever the source was."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tuneworth.core.files import atomic
from tuneworth.core.records import read_record, write_record

Array = NDArray[Any]


@dataclass(frozen=True)
class Dataset:
    X: Array  # float64. A category is its level's position, a date is in days, and missing is NaN
    y: Array  # for classification, positions in `labels`
    task: str
    columns: list[dict[str, Any]]  # name, kind (number, category, date) and a category's levels
    labels: list[Any]  # the classes, sorted; empty for regression
    positive: int | None = None  # for two classes, the positive one's position
    stratify: bool = False
    groups: Array | None = None

    def describe(self) -> dict[str, Any]:
        counts = np.bincount(self.y).tolist() if self.labels else []
        return {
            "task": self.task,
            "rows": len(self.y),
            "features": len(self.columns),
            "columns": self.columns,
            "labels": self.labels,
            "class_counts": counts,
            "positive": self.positive,
            "stratify": self.stratify,
        }


def save_dataset(dataset: Dataset, folder: Path, notes: dict[str, Any]) -> None:
    arrays: dict[str, Any] = {"X": dataset.X, "y": dataset.y}
    if dataset.groups is not None:
        arrays["groups"] = dataset.groups
    with atomic(folder / "arrays.npz") as draft:
        np.savez(draft, **arrays)
    write_record(folder / "summary.json", dataset.describe() | notes)


def load_dataset(folder: Path) -> Dataset:
    fields = ("task", "columns", "labels", "positive", "stratify")
    summary = read_record(folder / "summary.json", *fields)
    with np.load(folder / "arrays.npz") as arrays:
        return Dataset(**arrays, **{field: summary[field] for field in fields})
