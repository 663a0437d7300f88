"""Seeded splits, which depend on the dataset alone: every algorithm and search gets the same."""

import inspect
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from tuneworth.core.extensions import SPLITTERS
from tuneworth.data.dataset import Array, Dataset

Split = tuple[Array, Array]  # the rows to fit, and the rows to score


class Splitter(ABC):
    """One way to split a dataset's rows. Its subclasses lie in splitters/."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.rows = dataset, np.arange(len(dataset.y))

    @staticmethod
    def read_column(cells: Any, warnings: list[str]) -> Array:
        """`Dataset.split_by`, from a pandas Series of the column that the config names."""
        return np.asarray(cells, dtype=float)

    @abstractmethod
    def holdout(self, test_size: float, seed: int) -> Split:
        """The training part and the test part."""

    @abstractmethod
    def folds(self, rows: Array, count: int, seed: int) -> list[Split]:
        """Cross-validation folds, as positions within `rows`."""

    def for_validation(self, rows: Array, seed: int) -> tuple[Array, Array | None]:
        """`rows` in an order whose tail can validate, and where it may be cut (None: anywhere)."""
        return rows, None

    def size(self) -> str:
        """For a message that says that there is too little to split."""
        return f"{len(self.rows)} rows"


def splitter_class(name: str) -> type[Splitter]:
    module = SPLITTERS.load(name)
    classes = [kind for _, kind in inspect.getmembers(module, inspect.isclass)]
    return next(k for k in classes if issubclass(k, Splitter) and k.__module__ == module.__name__)


def splitter_of(dataset: Dataset) -> Splitter:
    return splitter_class(dataset.splitter)(dataset)
