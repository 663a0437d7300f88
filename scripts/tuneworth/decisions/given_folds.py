"""Use the folds that a caller gave as `cv`, so that all that happens within them respects them."""

from dataclasses import replace

import numpy as np

from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.settings import GROUP, RANDOM, TIME
from tuneworth.data.user_folds import GivenFolds
from tuneworth.decisions.folds import Folds, cut_rows

_INNER_TRAINING_SHARE = 0.75
_FEWEST_FOLDS_TO_SEE_ORDER = 3


def with_structure_of_folds(table: Dataset, given: GivenFolds) -> Dataset:
    """Return the table with the order or the groups that the folds keep to.

    Inner splits and intervals follow a dataset's `splitter`, and so then respect the folds too.
    """
    if table.splitter == TIME:
        return table
    splits, count = given.in_dataset(table.training_part), len(table.y)
    if (times := _times_that_order(splits, count)) is not None:
        groups = table.split_by if table.splitter == GROUP else None
        return replace(table, splitter=TIME, split_by=times, groups=groups, stratify=False)
    if table.splitter == RANDOM and not given.are_rows_independent:
        return replace(table, splitter=GROUP, split_by=_rows_never_parted(splits, table))
    return table


def _times_that_order(splits: list[Split], count: int) -> Array | None:
    """Return a time for each row by which every fold tests only later rows, if there is one."""
    candidates = [np.arange(count, dtype=float)]
    if len(splits) >= _FEWEST_FOLDS_TO_SEE_ORDER:
        # In growing windows, the earlier a row is, the more folds train on it.
        uses = np.bincount(np.concatenate([train for train, _ in splits]), minlength=count)
        candidates.append(-uses.astype(float))
    for times in candidates:
        if all(times[train].max() < times[test].min() for train, test in splits):
            return times
    return None


def _rows_never_parted(splits: list[Split], table: Dataset) -> Array:
    """Return a group for each row, which it shares with the rows that the same folds test."""
    is_tested = np.zeros((len(table.y), len(splits)), bool)
    for fold, (_, test) in enumerate(splits):
        is_tested[test, fold] = True
    groups = np.unique(is_tested, axis=0, return_inverse=True)[1].ravel()
    groups[table.training_rows :] = groups.max() + 1 + np.arange(table.test_rows)
    return groups


def nest_given_folds(training: Dataset, given: GivenFolds, seed: int) -> Folds:
    """Return the given folds, each with the folds that select its model.

    Those are the folds whose test rows all lie among its training rows. A fold that has none,
    such as the first of a time series, gets an extra split within its own training rows.
    """
    splits = given.in_dataset(training)
    selection: dict[int, tuple[int, ...]] = {}
    extra_splits: list[Split] = []
    for fold, (train, _) in enumerate(splits):
        is_training = np.isin(np.arange(len(training.y)), train)
        inner = [other for other, (_, test) in enumerate(splits) if is_training[test].all()]
        if not inner:
            inner = [len(splits) + len(extra_splits)]
            extra_splits.append(cut_rows(training, np.unique(train), _INNER_TRAINING_SHARE, seed))
        selection[fold] = tuple(inner)
    return Folds(splits + extra_splits, selection, are_given=True)
