"""The prepared dataset: what every training job reads, whatever the source was."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tuneworth.core.struct import Task
from tuneworth.data.settings import RANDOM
from tuneworth.data.summary import Column, DatasetSummary, PreparationNotes

Array = NDArray[Any]
Split = tuple[Array, Array]  # These are the indices of the training rows and of the test rows.
SUMMARY_FIELDS = (
    "task",
    "columns",
    "labels",
    "positive",
    "stratify",
    "splitter",
    "gap",
    "test_rows",
)
# Beside X and y, where the dataset has them.
ROW_FIELDS = ("split_by", "groups", "weights", "row_numbers", "texts")


@dataclass(frozen=True)
class Dataset:
    # In float64, a category is its level's position, a date is in days, free text is its length,
    # and missing is NaN.
    X: Array
    y: Array  # for classification, positions in `labels`
    task: Task
    columns: list[Column]
    labels: list[Any]  # the classes, sorted; empty for regression
    positive: int | None = None  # for two classes, the positive one's position
    stratify: bool = False
    splitter: str = RANDOM
    split_by: Array | None = None  # the splitter's column, such as each row's group
    weights: Array | None = None
    gap: float = 0  # the time that lies between fitted rows and scored ones
    test_rows: int = 0  # so many rows at the end are those of a fixed test file
    row_numbers: Array | None = None  # in the user's table, and then in the test file
    # Groups that are held out in addition to `split_by`: a vector, or a column for each kind.
    groups: Array | None = None
    texts: Array | None = None  # a column for each of `text_columns`. Only a decision reads them

    @property
    def training_rows(self) -> int:
        return len(self.y) - self.test_rows

    @property
    def further_groups(self) -> list[Array]:
        """Return `groups` as one vector for each kind of group."""
        return [] if self.groups is None else list(np.atleast_2d(self.groups.T))

    @property
    def training_part(self) -> "Dataset":
        return self.take(np.arange(self.training_rows)) if self.test_rows else self

    def take(self, rows: Array) -> "Dataset":
        """Any rows of the test file must come last."""
        arrays = {name: values[rows] for name, values in self.arrays().items()}
        return replace(self, **arrays, test_rows=int(np.sum(rows >= self.training_rows)))

    def arrays(self) -> dict[str, Any]:
        arrays = {name: getattr(self, name) for name in ("X", "y", *ROW_FIELDS)}
        return {name: values for name, values in arrays.items() if values is not None}

    def weights_of(self, rows: Array) -> Array | None:
        return None if self.weights is None else self.weights[rows]

    def summary(self, notes: PreparationNotes) -> DatasetSummary:
        counts = np.bincount(self.y).tolist() if self.labels else []
        fields = {name: getattr(self, name) for name in SUMMARY_FIELDS} | notes.given()
        return DatasetSummary(
            rows=len(self.y), features=len(self.columns), class_counts=counts, **fields
        )

    @property
    def is_category(self) -> Array:
        return np.array([column.kind == "category" for column in self.columns])


def date_columns(dataset: Dataset) -> list[int]:
    """The positions of those that span days, which a time of day does not."""
    dates = [at for at, column in enumerate(dataset.columns) if column.kind == "date"]
    return [at for at in dates if np.nanmax(dataset.X[:, at]) - np.nanmin(dataset.X[:, at]) >= 1]


class Feature(NamedTuple):
    values: Array
    column: Column
