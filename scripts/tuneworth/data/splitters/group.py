"""These cross-validators keep the rows of each group on one side of every split."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from sklearn.model_selection import (
    BaseCrossValidator,
    GroupKFold,
    GroupShuffleSplit,
    StratifiedGroupKFold,
)

from tuneworth.data.dataset import Array, Split

_MAX_HOLDOUT_FOLDS = 10


def group_k_fold(n_splits: int, stratify: bool, seed: int) -> GroupKFold | StratifiedGroupKFold:
    """Return a shuffled k-fold cross-validator for one column of groups."""
    splitter_class = StratifiedGroupKFold if stratify else GroupKFold
    return splitter_class(n_splits, shuffle=True, random_state=seed)


def group_holdout(test_size: float, stratify: bool, seed: int) -> BaseCrossValidator:
    """Return a cross-validator with a single split, for one column of groups."""
    if stratify:
        return StratifiedGroupHoldout(test_size, random_state=seed)
    return GroupShuffleSplit(1, test_size=test_size, random_state=seed)


class StratifiedGroupHoldout(BaseCrossValidator):  # type: ignore[misc]
    """This makes one train-test split that keeps groups whole and preserves class proportions.

    scikit-learn can stratify groups only into equal folds. So the test set is a union of some of
    ten such folds, and `test_size` is a fraction of the rows that is rounded to tenths.
    """

    def __init__(self, test_size: float, *, random_state: int) -> None:
        self.test_size = test_size
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return 1

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the training and test indices. `y` holds the classes, numbered from 0."""
        n_folds = min(_MAX_HOLDOUT_FOLDS, len(np.unique(groups)), np.bincount(y).max())
        k_fold = StratifiedGroupKFold(n_folds, shuffle=True, random_state=self.random_state)
        folds = [test for _, test in k_fold.split(X, y, groups)]
        n_test_folds = np.clip(round(self.test_size * n_folds), 1, n_folds - 1)
        # The first folds get the largest groups, so the test folds are drawn at random.
        chosen = np.random.default_rng(self.random_state).permutation(n_folds)[:n_test_folds]
        test = np.sort(np.concatenate([folds[fold] for fold in chosen]))
        yield np.setdiff1d(np.arange(len(y)), test), test


class MultiGroupSplit(BaseCrossValidator):  # type: ignore[misc]
    """This extends a group cross-validator to several columns of groups, such as patient and rater.

    A test row shares no group of any column with a training row. A row that has one group on each
    side of a split is used on neither side. `cv` splits by the first column, and its test sets
    must not overlap.
    """

    def __init__(self, cv: BaseCrossValidator, *, random_state: int) -> None:
        self.cv = cv
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return int(self.cv.get_n_splits())

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the training and test indices. `groups` has the shape (n_samples, n_columns)."""
        first_column, *other_columns = np.asarray(groups).T
        n_splits = self.get_n_splits()
        # The rows that `cv` never tests form one further fold.
        first_folds = np.full(len(first_column), n_splits)
        for fold, (_, test) in enumerate(self.cv.split(X, y, first_column)):
            first_folds[test] = fold
        other_folds = [
            _assign_folds(column, first_folds, self.random_state) for column in other_columns
        ]
        folds = np.array([first_folds, *other_folds])
        for fold in range(n_splits):
            train = np.flatnonzero((folds != fold).all(axis=0))
            test = np.flatnonzero((folds == fold).all(axis=0))
            if not (len(train) and len(test)):
                raise ValueError(
                    "holding out every `group` column at once leaves a part with no rows"
                )
            yield train, test


def _assign_folds(groups: Array, first_folds: Array, seed: int) -> Array:
    """Return a fold for each row that is constant within a group and often equals `first_folds`.

    A row can be tested only if its two folds are equal. So each group joins the fold with which it
    overlaps most, among the folds that are still smaller than they are in `first_folds`.
    """
    group_of_row = np.unique(groups, return_inverse=True)[1]
    fold_sizes = np.bincount(first_folds)
    overlap = coo_array((np.ones(len(groups)), (group_of_row, first_folds))).toarray()
    overlap_share = overlap / np.maximum(fold_sizes, 1)
    unassigned = np.random.default_rng(seed).permutation(len(overlap)).tolist()
    fold_of_group = np.empty(len(overlap), int)
    free_rows = fold_sizes.astype(float)
    # Each fold first takes one group, so that none stays empty.
    for fold in range(min(len(fold_sizes), len(unassigned))):
        group = unassigned.pop(overlap_share[unassigned, fold].argmax())
        fold_of_group[group] = fold
        free_rows[fold] -= overlap[group].sum()
    for group in unassigned:
        fold = int(np.where(free_rows > 0, overlap_share[group], -1).argmax())
        fold_of_group[group] = fold
        free_rows[fold] -= overlap[group].sum()
    return np.asarray(fold_of_group[group_of_row])
