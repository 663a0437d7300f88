"""Nested folds that share their fits.

Each fold tests a choice that was made on the other folds alone. A model that was fitted without
folds a and b validates for both: on b for a's choice, and on a for b's. A model that was fitted
without a tests a's choice, and validates for the final choice, which no fold tests.
"""

import warnings
from dataclasses import dataclass, replace

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import RANDOM
from tuneworth.data.splits import Split, splitter_of
from tuneworth.decide.records import FINAL

HeldOut = tuple[int, ...]  # the one or two folds that a fit leaves out


@dataclass(frozen=True, eq=False)
class Folds:
    of_row: Array
    count: int

    @classmethod
    def draw(cls, dataset: Dataset, count: int, seed: int) -> "Folds":
        # Stratifying groups is slow, so that is left to the dataset's own `stratify`.
        stratify = dataset.stratify or (bool(dataset.labels) and dataset.splitter == RANDOM)
        splitter = splitter_of(replace(dataset, stratify=stratify))
        of_row = np.empty(len(dataset.y), int)
        try:
            with warnings.catch_warnings(action="ignore", category=UserWarning):  # of rare classes
                for fold, (_, rows) in enumerate(splitter.folds(splitter.rows, count, seed)):
                    of_row[rows] = fold
            if len(np.unique(of_row)) < count:
                raise ValueError("a fold would be empty")
        except ValueError as error:
            cause = str(error).rstrip(".")
            raise UserError(f"{splitter.size()} are too few for {count} folds ({cause}).") from None
        return cls(of_row, count)

    @property
    def tested(self) -> list[int]:
        return list(range(self.count))

    def validating_fits(self, fold: int) -> list[HeldOut]:
        others = [other for other in self.tested if other != fold]
        return [tuple(sorted({fold, other} - {FINAL})) for other in others]

    def needed_fits(self, folds: list[int]) -> list[HeldOut]:
        """For these folds' choices and tests. The slowest come first, to hit a time limit early."""
        fits = {fit for fold in folds for fit in self.validating_fits(fold)}
        fits |= {(fold,) for fold in folds if fold != FINAL}
        return sorted(fits, key=lambda fit: (len(fit), fit))

    def split(self, held_out: HeldOut) -> Split:
        is_held_out = np.isin(self.of_row, held_out)
        return np.flatnonzero(~is_held_out), np.flatnonzero(is_held_out)


def cut_rows(dataset: Dataset, rows: Array, share: float, seed: int) -> Split:
    """About this share of the rows, and the rest. Groups stay whole where there are two or more."""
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
