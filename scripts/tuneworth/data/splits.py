"""These functions choose a dataset's cross-validator, and split its rows with it.

A split depends only on the dataset and a seed, so every algorithm and search gets the same one.
"""

import numpy as np
from sklearn.model_selection import BaseCrossValidator

from tuneworth.data.dataset import Array, Dataset, Split
from tuneworth.data.settings import GROUP, RANDOM, TIME
from tuneworth.data.splitters.group import MultiGroupSplit, group_holdout, group_k_fold
from tuneworth.data.splitters.random import random_holdout, random_k_fold
from tuneworth.data.splitters.time import TimeWindowSplit

# With a time split, the tuning study divides its test set into this many time windows.
N_TEST_WINDOWS = 5


def k_fold_splitter(dataset: Dataset, n_splits: int, seed: int) -> BaseCrossValidator:
    """Return the dataset's k-fold cross-validator.

    A time split has `n_splits` + 1 equal windows, of which the first is only trained on.
    """
    if dataset.splitter == TIME:
        return TimeWindowSplit(np.arange(1, n_splits + 1) / (n_splits + 1), gap=dataset.gap)
    if dataset.splitter == GROUP:
        return _for_all_groups(group_k_fold(n_splits, dataset.stratify, seed), dataset, seed)
    return random_k_fold(n_splits, dataset.stratify, seed)


def holdout_splitter(dataset: Dataset, test_size: float, seed: int) -> BaseCrossValidator:
    """Return the cross-validator that makes a single train-test split of the dataset."""
    if dataset.splitter == TIME:
        return TimeWindowSplit([1 - test_size], gap=dataset.gap)
    if dataset.splitter == GROUP:
        return _for_all_groups(group_holdout(test_size, dataset.stratify, seed), dataset, seed)
    return random_holdout(test_size, dataset.stratify, seed)


def _for_all_groups(cv: BaseCrossValidator, dataset: Dataset, seed: int) -> BaseCrossValidator:
    return cv if dataset.groups is None else MultiGroupSplit(cv, random_state=seed)


def groups_argument(dataset: Dataset) -> Array | None:
    """Return the `groups` that the dataset's cross-validators take: its times, groups or both."""
    if dataset.splitter == RANDOM:
        return None
    if dataset.groups is None:
        return dataset.split_by
    return np.column_stack([np.asarray(dataset.split_by), dataset.groups])


def split_rows(cv: BaseCrossValidator, dataset: Dataset, rows: Array | None = None) -> list[Split]:
    """Return the splits that `cv` makes of `rows`, or of all rows, as positions among them."""
    rows = np.arange(len(dataset.y)) if rows is None else rows
    groups = groups_argument(dataset)
    return list(cv.split(rows, dataset.y[rows], None if groups is None else groups[rows]))


def k_fold_splits(
    dataset: Dataset, n_splits: int, seed: int, rows: Array | None = None
) -> list[Split]:
    """Return cross-validation folds of `rows`, or of all rows, as positions among them."""
    return split_rows(k_fold_splitter(dataset, n_splits, seed), dataset, rows)


def holdout_split(dataset: Dataset, test_size: float, seed: int) -> Split:
    """Return the training rows and the test rows of a single split."""
    return split_rows(holdout_splitter(dataset, test_size, seed), dataset)[0]


def split_replicate(dataset: Dataset, test_size: float, seed: int, number: int) -> Split:
    """Return the training and test rows of the tuning study's replicate with this number.

    If the dataset has a test file, every replicate tests on it.
    """
    if dataset.test_rows:
        return np.arange(dataset.training_rows), np.arange(dataset.training_rows, len(dataset.y))
    if (window := replicate_window(dataset, number)) is None:
        return holdout_split(dataset, test_size, seed)
    starts = np.linspace(1 - test_size, 1, N_TEST_WINDOWS, endpoint=False)
    return split_rows(TimeWindowSplit(starts, gap=dataset.gap), dataset)[-1 - window]


def replicate_window(dataset: Dataset, number: int) -> int | None:
    """Return a replicate's test window, where 0 is the latest, or None without a time split."""
    return number % N_TEST_WINDOWS if dataset.splitter == TIME else None


def order_for_validation(dataset: Dataset, rows: Array, seed: int) -> tuple[Array, Array | None]:
    """Order `rows` so that the last ones can serve as a validation set.

    Return the ordered rows, and the positions at which a cut divides no group and no time. With
    a random split the order is unchanged, and the positions are None, since any cut will do.
    """
    if dataset.splitter == RANDOM:
        return rows, None
    keys = np.asarray(dataset.split_by)[rows]
    if dataset.splitter == GROUP:
        groups, group_of_row = np.unique(keys, return_inverse=True)
        keys = np.random.default_rng(seed).permutation(len(groups))[group_of_row]
    order = np.argsort(keys, kind="stable")
    return rows[order], np.flatnonzero(np.diff(keys[order])) + 1


def describe_size(dataset: Dataset) -> str:
    """Return a phrase such as "90 rows in 3 groups", for an error about too little data."""
    rows = f"{len(dataset.y)} rows"
    if dataset.splitter == RANDOM:
        return rows
    count = len(np.unique(np.asarray(dataset.split_by)))
    if dataset.splitter == TIME:
        return f"{rows} at {count} distinct times"
    return f"{rows} in {count} groups"
