"""Seeded splits, which depend on the dataset alone: every algorithm and search gets the same."""

import inspect
from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tuneworth.core.extensions import SPLITTERS
from tuneworth.data.dataset import Array, Dataset

Split = tuple[Array, Array]  # the rows to fit, and the rows to score


class Splitter(ABC):
    """One way to split a dataset's rows. Its subclasses lie in splitters/."""

    is_ordered = False  # its column has numbers or dates, and only later rows are ever scored

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.rows = dataset, np.arange(len(dataset.y))

    @staticmethod
    def read_column(cells: Any, warnings: list[str]) -> Array:
        """`Dataset.split_by`, from a pandas Series of the column that the config names."""
        return np.asarray(cells, dtype=float)

    @abstractmethod
    def holdout(self, test_size: float, seed: int) -> Split:
        """The training part and the test part."""

    def window(self, replicate: int) -> int | None:
        """Which of a few fixed test parts a replicate has. None where each draws its own."""
        return None

    def replicate(self, test_size: float, seed: int, number: int) -> Split:
        """One of the tuning study's splits."""
        return self.holdout(test_size, seed)

    @abstractmethod
    def folds(self, rows: Array, count: int, seed: int) -> list[Split]:
        """Cross-validation folds, as positions within `rows`."""

    def for_validation(self, rows: Array, seed: int) -> tuple[Array, Array | None]:
        """`rows` in an order whose tail can validate, and where it may be cut (None: anywhere)."""
        return rows, None

    def blocks(self, rows: Array, count: int, seed: int) -> Array:
        """A block for each of `rows`, such that the blocks' scores are about independent."""
        units = rows if self.dataset.split_by is None else self.dataset.split_by[rows]
        units = units if np.ptp(units) else rows  # as in a test file of one group, or one instant
        members = np.unique(units, return_inverse=True)[1]
        return np.asarray(
            np.random.default_rng(seed).permutation(members.max() + 1)[members] % count
        )

    def size(self) -> str:
        """For a message that says that there is too little to split."""
        return f"{len(self.rows)} rows"


def splitter_class(name: str) -> type[Splitter]:
    module = SPLITTERS.load(name)
    classes = [kind for _, kind in inspect.getmembers(module, inspect.isclass)]
    return next(k for k in classes if issubclass(k, Splitter) and k.__module__ == module.__name__)


def splitter_of(dataset: Dataset) -> Splitter:
    return splitter_class(dataset.splitter)(dataset)


def split_replicate(dataset: Dataset, test_size: float, seed: int, number: int) -> Split:
    """A fixed test file is the test part of every replicate."""
    if not dataset.test_rows:
        return splitter_of(dataset).replicate(test_size, seed, number)
    return np.arange(dataset.training_rows), np.arange(dataset.training_rows, len(dataset.y))


def linked_rows(kinds: list[Array]) -> Array:
    """Number the sets of rows that are connected by sharing a group of any kind."""
    uniques = [np.unique(groups, return_index=True, return_inverse=True) for groups in kinds]
    firsts = np.concatenate([first[members] for _, first, members in uniques])
    size = len(kinds[0])
    ends = np.tile(np.arange(size), len(kinds)), firsts
    links = coo_array((np.ones(len(firsts)), ends), shape=(size, size))
    return np.asarray(connected_components(links, directed=False)[1])
