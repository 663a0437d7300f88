"""The folds on which every configuration is scored, and any test file beside them."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import RANDOM
from tuneworth.data.splits import Split, Splitter, splitter_of
from tuneworth.data.splitters.time import TimeSplitter

_SMALL_CLASS = 100  # rows
_FEWEST_WINDOWS = 2
_ONLY_FITTED = 2  # the stretches of time before the first window, which only validates


@dataclass(frozen=True, eq=False)
class Folds:
    """Folds are numbered from 0. A test file comes last, and is no part of any choice."""

    validation: list[Split]
    test: Split | None = None
    is_ordered: bool = False  # they are windows in time

    @property
    def validating(self) -> list[int]:
        return list(range(len(self.validation)))

    @property
    def tested(self) -> list[int]:
        """Those whose scores are reported."""
        return [len(self.validation)] if self.test else self.validating[self.is_ordered :]

    def choosing(self, tested: int | None) -> tuple[int, ...]:
        """Those that make the choice which this fold tests: the others, or the earlier ones."""
        if self.is_ordered and tested is not None:
            return tuple(range(tested))
        return tuple(fold for fold in self.validating if fold != tested)

    @property
    def in_order_of_fitting(self) -> list[int]:
        """The last comes first, since under `time` it is the most like the final fit."""
        return self.validating[::-1] + self.tested * bool(self.test)

    def split(self, fold: int) -> Split:
        return self.test if self.test and fold == len(self.validation) else self.validation[fold]

    def not_scoring(self, is_barred: Array) -> "Folds":
        splits = [(fitted, scored[~is_barred[scored]]) for fitted, scored in self.validation]
        return replace(self, validation=splits)

    def rows_of(self, folds: Iterable[int]) -> Array:
        """Those that they score, one fold after the other."""
        return np.concatenate([self.split(fold)[1] for fold in folds])

    @cached_property
    def fitted_rows(self) -> float:
        """The mean over the tested folds."""
        return float(np.mean([len(self.split(fold)[0]) for fold in self.tested]))


def draw_folds(dataset: Dataset, count: int, seed: int) -> Folds:
    if dataset.test_rows:
        training, test = np.split(np.arange(len(dataset.y)), [dataset.training_rows])
        return replace(draw_folds(dataset.training_part, count, seed), test=(training, test))
    # Stratifying groups is slow, and matters only where a class is small.
    is_needed = dataset.splitter == RANDOM or (
        dataset.labels and np.bincount(dataset.y).min() < _SMALL_CLASS
    )
    stratify = bool(dataset.labels and (dataset.stratify or is_needed))
    splitter = splitter_of(replace(dataset, stratify=stratify))
    try:
        if isinstance(splitter, TimeSplitter):
            return Folds(_windows(splitter, count), is_ordered=True)
        return Folds(_shuffled(splitter, count, seed))
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise UserError(f"{splitter.size()} are too few for {count} folds ({cause}).") from None


def _shuffled(splitter: Splitter, count: int, seed: int) -> list[Split]:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of rare classes
        splits = splitter.folds(splitter.rows, count, seed)
    if not all(len(scored) for _, scored in splits):
        raise ValueError("a fold would be empty")
    return [(np.sort(fitted), np.sort(scored)) for fitted, scored in splits]


def _windows(splitter: TimeSplitter, count: int) -> list[Split]:
    instants = len(np.unique(splitter.times))
    parts = _ONLY_FITTED + 1 + max(min(count, instants - _ONLY_FITTED - 1), _FEWEST_WINDOWS)
    windows = splitter.windows(splitter.rows, np.arange(_ONLY_FITTED, parts) / parts)
    # The first alone makes the second's choice, which rows of a single class cannot.
    while len(windows) > 1 + _FEWEST_WINDOWS and not np.ptp(splitter.dataset.y[windows[0][1]]):
        del windows[0]
    return windows


def cut_rows(dataset: Dataset, rows: Array, share: float, seed: int) -> Split:
    """About this share of the rows, and the rest. Under `time`, the rest are the latest."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    order, places = splitter_of(dataset).for_validation(shuffled, seed)
    place = max(round(share * len(rows)), 1)
    if places is not None and len(places):
        place = places[np.abs(places - place).argmin()]
    return np.sort(order[:place]), np.sort(order[place:])
