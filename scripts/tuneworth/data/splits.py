"""Seeded splits, which depend on the dataset alone: every algorithm and search gets the same."""

import numpy as np
from sklearn import model_selection

from tuneworth.data.dataset import Array, Dataset

Split = tuple[Array, Array]  # the rows to fit, and the rows to score


def split_off_test(dataset: Dataset, test_size: float, seed: int) -> Split:
    rows = np.arange(len(dataset.y))
    if dataset.groups is None:
        strata = dataset.y if dataset.stratify else None
        train, test = model_selection.train_test_split(
            rows, test_size=test_size, random_state=seed, stratify=strata
        )
        return train, test
    if dataset.stratify:
        return _stratified_groups(dataset, test_size, seed)
    splitter = model_selection.GroupShuffleSplit(1, test_size=test_size, random_state=seed)
    train, test = next(splitter.split(rows, groups=dataset.groups))
    return train, test


def _stratified_groups(dataset: Dataset, test_size: float, seed: int) -> Split:
    """scikit-learn stratifies groups only into equal folds, so the test part is some of ten."""
    rows = np.arange(len(dataset.y))
    count = min(10, len(np.unique(np.asarray(dataset.groups))), np.bincount(dataset.y).max())
    folds = [scored for _, scored in make_folds(dataset, rows, count, seed)]
    # The first folds get the largest groups, so the choice among them is drawn too.
    chosen = np.random.default_rng(seed).permutation(count)[
        : np.clip(round(test_size * count), 1, count - 1)
    ]
    test = np.sort(np.concatenate([folds[index] for index in chosen]))
    return np.setdiff1d(rows, test), test


def make_folds(dataset: Dataset, rows: Array, count: int, seed: int) -> list[Split]:
    """Shuffled folds, as positions within `rows`."""
    if dataset.groups is None:
        kind = model_selection.StratifiedKFold if dataset.stratify else model_selection.KFold
    elif dataset.stratify:
        kind = model_selection.StratifiedGroupKFold
    else:
        kind = model_selection.GroupKFold
    groups = None if dataset.groups is None else dataset.groups[rows]
    splitter = kind(count, shuffle=True, random_state=seed)
    return list(splitter.split(rows, dataset.y[rows], groups))
