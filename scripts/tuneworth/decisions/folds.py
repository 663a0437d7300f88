"""The cross-validation folds on which every configuration is scored."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.settings import RANDOM, TIME
from tuneworth.data.splits import describe_size, k_fold_splits, order_for_validation, split_rows
from tuneworth.data.splitters.time import TimeWindowSplit

_SMALL_CLASS = 100  # Groups are stratified only if a class has fewer rows, since that is slow.
_FEWEST_WINDOWS = 2
_TRAINING_ONLY_WINDOWS = 2  # The earliest time windows are never predicted.


@dataclass(frozen=True, eq=False)
class Folds:
    """Validation folds, numbered from 0, and any test set, which comes last and selects nothing.

    The best of many models looks better than it is on the folds that selected it. So each fold
    is scored with the model that other folds select. `selection` lists those other folds for each
    fold that is scored. A fold that it does not list as a key serves only for selecting.
    """

    validation: list[Split]
    selection: dict[int, tuple[int, ...]]
    test: Split | None = None
    are_given: bool = False  # The user gave them, so a score is the mean over them.

    @property
    def validating(self) -> list[int]:
        return list(range(len(self.validation)))

    @property
    def tested(self) -> list[int]:
        """The folds whose scores are reported."""
        return [len(self.validation)] if self.test else list(self.selection)

    def selecting(self, tested: int | None) -> tuple[int, ...]:
        """Return the folds used to select the model that is evaluated on this fold.

        The final model, for which `tested` is None, is selected on all validation folds.
        """
        return self.selection.get(-1 if tested is None else tested) or tuple(self.validating)

    @property
    def in_order_of_fitting(self) -> list[int]:
        """All folds, the last one first, since under `time` it is the most like the final fit."""
        return self.validating[::-1] + (self.tested if self.test else [])

    def split(self, fold: int) -> Split:
        return self.test if self.test and fold == len(self.validation) else self.validation[fold]

    def without_test_rows(self, is_barred: Array) -> "Folds":
        """Return the same folds, in which the marked rows are only ever trained on."""
        splits = [(train, test[~is_barred[test]]) for train, test in self.validation]
        return replace(self, validation=splits)

    def rows_of(self, folds: Iterable[int]) -> Array:
        """Return the test rows of these folds, one fold after the other."""
        return np.concatenate([self.split(fold)[1] for fold in folds])

    @cached_property
    def mean_training_rows(self) -> float:
        return float(np.mean([len(self.split(fold)[0]) for fold in self.tested]))


def draw_folds(training: Dataset, count: int, seed: int) -> Folds:
    """Split the training rows in the way that the dataset asks: at random, by group or by time."""
    has_small_class = bool(training.labels) and np.bincount(training.y).min() < _SMALL_CLASS
    stratify = training.stratify or training.splitter == RANDOM or has_small_class
    training = replace(training, stratify=bool(training.labels and stratify))
    try:
        if training.splitter == TIME:
            return _time_folds(training, count)
        return _shuffled_folds(training, count, seed)
    except ValueError as error:
        cause = str(error).rstrip(".")
        raise UserError(
            f"{describe_size(training)} are too few for {count} folds ({cause})."
        ) from None


def _shuffled_folds(training: Dataset, count: int, seed: int) -> Folds:
    with warnings.catch_warnings(
        action="ignore", category=UserWarning
    ):  # It warns of rare classes.
        splits = k_fold_splits(training, count, seed)
    if not all(len(test) for _, test in splits):
        raise ValueError("a fold would be empty")
    numbers = range(len(splits))
    others = {fold: tuple(other for other in numbers if other != fold) for fold in numbers}
    return Folds([(np.sort(train), np.sort(test)) for train, test in splits], others)


def _time_folds(training: Dataset, count: int) -> Folds:
    """Return time windows, each scored with the model that the earlier windows select."""
    unscored, instants = _TRAINING_ONLY_WINDOWS + 1, len(np.unique(np.asarray(training.split_by)))
    parts = unscored + max(min(count, instants - unscored), _FEWEST_WINDOWS)
    starts = np.arange(_TRAINING_ONLY_WINDOWS, parts) / parts
    windows = split_rows(TimeWindowSplit(starts, gap=training.gap), training)
    # The first window alone selects for the second, which it cannot do with a single class.
    while len(windows) > 1 + _FEWEST_WINDOWS and not np.ptp(training.y[windows[0][1]]):
        del windows[0]
    return Folds(windows, {fold: tuple(range(fold)) for fold in range(1, len(windows))})


def cut_rows(dataset: Dataset, rows: Array, share: float, seed: int) -> Split:
    """Return about this share of the rows, and the rest, which under `time` are the latest."""
    shuffled = np.random.default_rng(seed).permutation(rows)
    order, possible_cuts = order_for_validation(dataset, shuffled, seed)
    cut = max(round(share * len(rows)), 1)
    if possible_cuts is not None and len(possible_cuts):
        cut = possible_cuts[np.abs(possible_cuts - cut).argmin()]
    return np.sort(order[:cut]), np.sort(order[cut:])
