"""Which rows test each choice, and which validate it. Every kind of folds shares its fits.

A fit is named by the folds that it holds out. One that holds out a single fold is scored on that
fold, and the final choice, which no fold tests, has the name FINAL.
"""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import RANDOM
from tuneworth.data.splits import Split, Splitter, splitter_of
from tuneworth.data.splitters.time import TimeSplitter
from tuneworth.decisions.records import FINAL

_SMALL_CLASS = 100  # rows
_UNTESTED = -2  # the fold of rows that are only fitted, or only validate
_FEWEST_WINDOWS = 2
HeldOut = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Folds(ABC):
    of_row: Array

    can_repeat = False  # another seed would test on other folds

    @cached_property
    def tested(self) -> list[int]:
        return list(range(self.of_row.max() + 1))

    @cached_property
    def tested_rows(self) -> Array:
        return np.flatnonzero(self.of_row != _UNTESTED)

    @cached_property
    def fitted_rows(self) -> float:
        """The mean of the fits that hold out a single fold."""
        single = [fit for fit in self.needed_fits([*self.tested, FINAL]) if len(fit) == 1]
        return float(np.mean([len(self.split(fit)[0]) for fit in single]))

    def needed_fits(self, folds: list[int]) -> list[HeldOut]:
        """For these folds' choices and tests. The slowest come first, to hit a time limit early."""
        fits = {fit for fold in folds for fit in self.validating_fits(fold)}
        fits |= {(fold,) for fold in folds if fold != FINAL}
        return sorted(fits, key=lambda fit: (len(fit), -fit[-1], fit))

    def rounds_from(self, fold: int) -> list[HeldOut]:
        """The fits that tell a fold's test fit how long to boost. With none, it stops early."""
        return self.validating_fits(fold)

    @abstractmethod
    def validating_fits(self, fold: int) -> list[HeldOut]: ...

    @abstractmethod
    def validation_rows(self, fold: int) -> Array:
        """Those on which the fold's choice is made."""

    @abstractmethod
    def split(self, held_out: HeldOut) -> Split: ...


class NestedFolds(Folds):
    """A model fitted without folds a and b validates for both: on b for a, and on a for b."""

    can_repeat = True

    def validating_fits(self, fold: int) -> list[HeldOut]:
        others = [other for other in self.tested if other != fold]
        return [tuple(sorted({fold, other} - {FINAL})) for other in others]

    def validation_rows(self, fold: int) -> Array:
        return np.flatnonzero(self.of_row != fold)

    def split(self, held_out: HeldOut) -> Split:
        is_held_out = np.isin(self.of_row, held_out)
        return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


@dataclass(frozen=True, eq=False)
class RollingFolds(Folds):
    """Windows in time. Each tests its own choice, and validates those of all later windows."""

    windows: dict[int, Split]  # in order. The first only validates

    def validating_fits(self, fold: int) -> list[HeldOut]:
        return [(window,) for window in self.windows if window < fold or fold == FINAL]

    def validation_rows(self, fold: int) -> Array:
        """The targets of rows within the gap are not known yet."""
        rows = np.sort(np.concatenate([self.split(fit)[1] for fit in self.validating_fits(fold)]))
        return rows if fold == FINAL else np.intersect1d(rows, self.windows[fold][0])

    def rounds_from(self, fold: int) -> list[HeldOut]:
        return []  # a window's fit must not depend on which folds asked for it

    def split(self, held_out: HeldOut) -> Split:
        return self.windows[held_out[0]]


@dataclass(frozen=True, eq=False)
class FixedFold(Folds):
    """The test file is the one fold. Its choice is the final one, made on the training file."""

    training: Folds

    def validating_fits(self, fold: int) -> list[HeldOut]:
        return [(0, *fit) for fit in self.training.validating_fits(FINAL)]

    def validation_rows(self, fold: int) -> Array:
        return self.training.validation_rows(FINAL)

    def split(self, held_out: HeldOut) -> Split:
        if len(held_out) > 1:
            return self.training.split(held_out[1:])
        return np.flatnonzero(self.of_row == _UNTESTED), self.tested_rows


def draw_folds(dataset: Dataset, count: int, seed: int) -> Folds:
    if dataset.test_rows:
        of_row = np.repeat([_UNTESTED, 0], [dataset.training_rows, dataset.test_rows])
        return FixedFold(of_row, draw_folds(dataset.training_part, count, seed))
    # Stratifying groups is slow, and matters only where a class is small.
    is_needed = dataset.splitter == RANDOM or (
        dataset.labels and np.bincount(dataset.y).min() < _SMALL_CLASS
    )
    stratify = bool(dataset.labels and (dataset.stratify or is_needed))
    splitter = splitter_of(replace(dataset, stratify=stratify))
    try:
        return (
            _rolling(splitter, count)
            if isinstance(splitter, TimeSplitter)
            else _nested(splitter, count, seed)
        )
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise UserError(f"{splitter.size()} are too few for {count} folds ({cause}).") from None


def _nested(splitter: Splitter, count: int, seed: int) -> Folds:
    of_row = np.empty(len(splitter.rows), int)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of rare classes
        for fold, (_, rows) in enumerate(splitter.folds(splitter.rows, count, seed)):
            of_row[rows] = fold
    if len(np.unique(of_row)) < count:
        raise ValueError("a fold would be empty")
    return NestedFolds(of_row)


def _rolling(splitter: TimeSplitter, count: int) -> Folds:
    """Before the tested windows lie two parts that are only fitted, and one that only validates."""
    instants = len(np.unique(splitter.times))
    count = max(min(count, instants - 3), _FEWEST_WINDOWS)
    splits = splitter.windows(splitter.rows, np.arange(2, count + 3) / (count + 3))
    windows = dict(zip([_UNTESTED, *range(count)], splits, strict=True))
    of_row = np.full(len(splitter.rows), _UNTESTED)
    for fold, (_, rows) in windows.items():
        of_row[rows] = fold
    folds = RollingFolds(of_row, windows)
    if not len(folds.validation_rows(0)):
        raise ValueError("the `gap` is longer than a window, and leaves no row to validate on")
    return folds


def cut_rows(dataset: Dataset, rows: Array, share: float, seed: int) -> Split:
    """About this share of the rows, and the rest. Under `time`, the rest are the latest."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    order, places = splitter_of(dataset).for_validation(shuffled, seed)
    place = max(round(share * len(rows)), 1)
    if places is not None and len(places):
        place = places[np.abs(places - place).argmin()]
    return np.sort(order[:place]), np.sort(order[place:])


def scale_rounds(found: list[int | None], growth: float) -> int | None:
    """The rounds of boosting for `growth` times the rows on which early stopping found these."""
    rounds = [count for count in found if count is not None]
    return max(round(sum(rounds) / len(rounds) * growth**0.5), 1) if rounds else None
