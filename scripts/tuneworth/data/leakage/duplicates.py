"""This module finds duplicate rows, which reward a model for memorising if a split parts them."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.blocks import merge_groups
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.limits import MIN_ROWS
from tuneworth.data.settings import TIME

_COLUMNS_COMPARED = 30
_NEGLIGIBLE_SHARE = 0.01


def first_occurrences(dataset: Dataset) -> Array:
    """Return, for each row, the index of the first row with the same features and target."""
    _, firsts, inverse = np.unique(_row_hashes(dataset), return_index=True, return_inverse=True)
    return np.asarray(firsts[inverse])


def count_duplicates(dataset: Dataset) -> int:
    """Return how many rows repeat an earlier row, or 0 if chance explains them."""
    # Rows that recur later in the table will also recur in production.
    if dataset.splitter == TIME:
        return 0
    hashes = _row_hashes(dataset)
    is_duplicate = pd.Index(hashes).duplicated()
    if dataset.split_by is not None:  # Duplicates within one group are never parted by a split.
        is_duplicate &= ~pd.MultiIndex.from_arrays([hashes, dataset.split_by]).duplicated()
    if (n_duplicates := int(is_duplicate.sum())) < max(2, _NEGLIGIBLE_SHARE * len(hashes)):
        return 0
    counts = np.unique(hashes, return_counts=True)[1]
    # The whole table was appended to itself if all counts share a factor.
    is_table_repeated = len(counts) >= MIN_ROWS and np.gcd.reduce(counts) > 1
    return (
        n_duplicates
        if is_table_repeated or _is_beyond_chance(dataset, hashes, _count_equal_pairs)
        else 0
    )


def count_test_duplicates(dataset: Dataset) -> int:
    """Return how many test rows repeat a training row, or 0 if chance explains them."""
    hashes, first = _row_hashes(dataset), dataset.training_rows

    def pairs_across(values: Array) -> int:
        return (
            _count_equal_pairs(values)
            - _count_equal_pairs(values[:first])
            - _count_equal_pairs(values[first:])
        )

    n_duplicates = int(np.isin(hashes[first:], hashes[:first]).sum())
    if n_duplicates < max(2, _NEGLIGIBLE_SHARE * dataset.test_rows):
        return 0
    # Where rows repeat by chance, two files share them as often as one file repeats them.
    expected = _count_equal_pairs(hashes[:first]) * 2 * dataset.test_rows / (first - 1)
    is_too_often = pairs_across(hashes) > 2 * expected + 4 * np.sqrt(expected) + 10
    return n_duplicates if is_too_often or _is_beyond_chance(dataset, hashes, pairs_across) else 0


def _is_beyond_chance(dataset: Dataset, hashes: Array, count_pairs: Callable[[Array], int]) -> bool:
    """Return whether more pairs of rows are identical than chance explains.

    Rows of a few small categories repeat by chance. In that case about as many pairs are identical
    after each column is shuffled, or about as many differ in just one column. `count_pairs` counts
    the relevant pairs of equal hashes.
    """
    rng, identical, n_columns = (
        np.random.default_rng(0),
        count_pairs(hashes),
        dataset.X.shape[1] + 1,
    )
    compared = [
        _column_hashes(dataset, index) for index in rng.permutation(n_columns)[:_COLUMNS_COMPARED]
    ]
    differ_in_one_column = np.array(
        [count_pairs(hashes - column) - identical for column in compared]
    )
    columns = (rng.permutation(_column_hashes(dataset, index)) for index in range(n_columns))
    shuffled = count_pairs(np.asarray(sum(columns)))
    if identical > 2 * max(n_columns * differ_in_one_column.mean(), shuffled):
        return True
    # In a narrow table many pairs differ in one column, but few would agree in that one as well.
    agreeing = np.array([_count_equal_pairs(column) for column in compared])
    odds = agreeing / np.maximum(math.comb(len(hashes), 2) - agreeing, 1)
    by_chance = max((differ_in_one_column * odds).max(), shuffled, 1)
    return bool(identical > (2 if _repeats_evenly(hashes) else 10) * by_chance)


def _repeats_evenly(hashes: Array) -> bool:
    """Return whether too many rows occur exactly k times, as when a part was appended again.

    If n(k) rows occur k times, independent draws from any distribution make k! n(k) log-convex.
    """
    n = np.bincount(np.unique(hashes, return_counts=True)[1], minlength=12).astype(float)
    k = np.arange(2, 11)
    upper_bound = np.sqrt((k + 1) / k * (n[k - 1] + 3) * (n[k + 1] + 3))
    return bool((n[k] > 1.5 * upper_bound + 3 * np.sqrt(upper_bound)).any())


def with_duplicates_grouped(dataset: Dataset) -> Dataset:
    """Return the dataset in which each set of duplicates is a group, merged with its own groups."""
    rows, firsts = np.arange(len(dataset.y)), first_occurrences(dataset)
    crosses_files = (rows >= dataset.training_rows) & (firsts < dataset.training_rows)
    group_columns = [np.where(crosses_files, rows, firsts)]
    if dataset.split_by is not None:
        group_columns.append(dataset.split_by)
    return replace(dataset, split_by=merge_groups(group_columns).astype(np.int64))


def without_duplicates(dataset: Dataset) -> Dataset:
    """Return the dataset with only the first occurrence of each row."""
    return dataset.take(np.unique(first_occurrences(dataset)))


def _row_hashes(dataset: Dataset) -> Array:
    """Return each row's hash, which is a sum, so that a column's hash can be subtracted again."""
    return np.asarray(
        sum(_column_hashes(dataset, index) for index in range(dataset.X.shape[1] + 1))
    )


def _column_hashes(dataset: Dataset, position: int) -> Array:
    """Return the hashes of one column's values. The position after the features is the target."""
    values = dataset.X[:, position] if position < dataset.X.shape[1] else dataset.y
    codes = pd.factorize(values)[0] + 1
    return np.asarray(pd.util.hash_array(codes + (int(position) << 32)))


def _count_equal_pairs(hashes: Any) -> int:
    counts = np.unique(hashes, return_counts=True)[1]
    return int((counts * (counts - 1) // 2).sum())
