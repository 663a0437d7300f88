"""A Dataset holds the numeric arrays that models are trained on, whatever their source was."""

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
# These optional arrays have an entry for each row, as X and y do.
ROW_FIELDS = ("split_by", "groups", "weights", "row_numbers", "texts")


@dataclass(frozen=True)
class Dataset:
    """A Dataset holds the features and the target, and says how its rows must be split."""

    # X is a float64 matrix. A category is encoded as the index of its level, a date as days since
    # 1970, free text as its length, and a missing value as NaN.
    X: Array
    y: Array  # For classification, this holds indices into `labels`.
    task: Task
    columns: list[Column]
    labels: list[Any]  # These are the sorted classes. The list is empty for regression.
    positive: int | None = None  # With two classes, this is the index of the positive class.
    stratify: bool = False
    splitter: str = RANDOM  # This is the kind of split: "random", "group" or "time".
    split_by: Array | None = None  # This holds each row's group or time.
    weights: Array | None = None
    gap: float = 0  # This much time must lie between training rows and test rows.
    test_rows: int = 0  # This many rows at the end come from a fixed test file.
    row_numbers: Array | None = None  # These number the rows in the user's table or test file.
    # These groups are held out as well as `split_by`. There may be one or several columns.
    groups: Array | None = None
    # This has a column of strings for each of `text_columns`. Only `decide` uses it.
    texts: Array | None = None

    @property
    def training_rows(self) -> int:
        return len(self.y) - self.test_rows

    @property
    def further_groups(self) -> list[Array]:
        """This list holds each column of `groups` as a vector."""
        return [] if self.groups is None else list(np.atleast_2d(self.groups.T))

    @property
    def training_part(self) -> "Dataset":
        """This is the dataset without the rows of its test file."""
        return self.take(np.arange(self.training_rows)) if self.test_rows else self

    def take(self, rows: Array) -> "Dataset":
        """Return a dataset of these rows. Any rows of the test file must come last."""
        arrays = {name: values[rows] for name, values in self.arrays().items()}
        return replace(self, **arrays, test_rows=int(np.sum(rows >= self.training_rows)))

    def arrays(self) -> dict[str, Any]:
        """Return X, y and the other per-row arrays that the dataset has, by name."""
        arrays = {name: getattr(self, name) for name in ("X", "y", *ROW_FIELDS)}
        return {name: values for name, values in arrays.items() if values is not None}

    def weights_of(self, rows: Array) -> Array | None:
        return None if self.weights is None else self.weights[rows]

    def summary(self, notes: PreparationNotes) -> DatasetSummary:
        """Return the summary that combines the dataset's description with these notes."""
        counts = np.bincount(self.y).tolist() if self.labels else []
        fields = {name: getattr(self, name) for name in SUMMARY_FIELDS} | notes.given()
        return DatasetSummary(
            rows=len(self.y), features=len(self.columns), class_counts=counts, **fields
        )

    @property
    def is_category(self) -> Array:
        """This boolean mask marks the categorical columns of X."""
        return np.array([column.kind == "category" for column in self.columns])


def date_columns(dataset: Dataset) -> list[int]:
    """Return the indices of the date columns that span a day or more, unlike a time of day."""
    dates = [index for index, column in enumerate(dataset.columns) if column.kind == "date"]
    return [
        index
        for index in dates
        if np.nanmax(dataset.X[:, index]) - np.nanmin(dataset.X[:, index]) >= 1
    ]


class Feature(NamedTuple):
    """A Feature pairs one encoded column with its description."""

    values: Array
    column: Column
