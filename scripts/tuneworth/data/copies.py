"""Identical rows. Where a copy of a test row is in the training part, memorising it scores well."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME

_COLUMNS_COMPARED = 30
_NEGLIGIBLE_SHARE = 0.01


def first_copies(dataset: Dataset) -> Array:
    """For each row, the position of the first that has the same features and target."""
    _, firsts, inverse = np.unique(_row_hashes(dataset), return_index=True, return_inverse=True)
    return np.asarray(firsts[inverse])


def count_copies(dataset: Dataset) -> int:
    """How many rows repeat an earlier one, or 0 if chance explains them.

    A few small categories repeat by chance. Then about as many pairs of rows are identical after
    each column is shuffled, or else as many differ in just one column.
    """
    if dataset.splitter == TIME:  # what recurs later will recur in use too
        return 0
    hashes, rng = _row_hashes(dataset), np.random.default_rng(0)
    is_copy = pd.Index(hashes).duplicated()
    if dataset.split_by is not None:  # copies within one group never straddle a split
        is_copy &= ~pd.MultiIndex.from_arrays([hashes, dataset.split_by]).duplicated()
    if (copies := int(is_copy.sum())) < max(2, _NEGLIGIBLE_SHARE * len(hashes)):
        return 0
    identical, count = _equal_pairs(hashes), dataset.X.shape[1] + 1
    compared = rng.permutation(count)[:_COLUMNS_COMPARED]
    near = [_equal_pairs(hashes - _column_hashes(dataset, j)) - identical for j in compared]
    shuffled = sum(rng.permutation(_column_hashes(dataset, j)) for j in range(count))
    return copies if identical > 2 * max(count * np.mean(near), _equal_pairs(shuffled)) else 0


def with_copies_together(dataset: Dataset) -> Dataset:
    """Copies form a group, which takes in any group that one of them belongs to."""
    rows, firsts = np.arange(len(dataset.y)), first_copies(dataset)
    crosses_files = (rows >= dataset.training_rows) & (firsts < dataset.training_rows)
    linked = [np.where(crosses_files, rows, firsts)]
    if dataset.split_by is not None:
        _, firsts, inverse = np.unique(dataset.split_by, return_index=True, return_inverse=True)
        linked.append(firsts[inverse])
    ends = np.tile(rows, len(linked)), np.concatenate(linked)
    links = coo_array((np.ones(len(ends[0])), ends), shape=(len(rows), len(rows)))
    return replace(
        dataset, split_by=connected_components(links, directed=False)[1].astype(np.int64)
    )


def without_copies(dataset: Dataset) -> Dataset:
    return dataset.take(np.unique(first_copies(dataset)))


def _row_hashes(dataset: Dataset) -> Array:
    """A sum, so that one column's share can be taken out again."""
    return np.asarray(sum(_column_hashes(dataset, j) for j in range(dataset.X.shape[1] + 1)))


def _column_hashes(dataset: Dataset, position: int) -> Array:
    """The target comes after the features. Each column hashes a value in its own way."""
    values = dataset.X[:, position] if position < dataset.X.shape[1] else dataset.y
    codes = pd.factorize(values)[0] + 1
    return np.asarray(pd.util.hash_array(codes + (int(position) << 32)))


def _equal_pairs(hashes: Any) -> int:
    counts = np.unique(hashes, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())
