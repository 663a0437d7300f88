"""Identical rows. Where a copy of a test row is in the training part, memorising it scores well."""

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
    """For each row, the position of the first that has the same features and target."""
    _, firsts, inverse = np.unique(_row_hashes(dataset), return_index=True, return_inverse=True)
    return np.asarray(firsts[inverse])


def count_duplicates(dataset: Dataset) -> int:
    """How many rows repeat an earlier one, or 0 if chance explains them."""
    if dataset.splitter == TIME:  # what recurs later will recur in use too
        return 0
    hashes = _row_hashes(dataset)
    is_copy = pd.Index(hashes).duplicated()
    if dataset.split_by is not None:  # copies within one group never straddle a split
        is_copy &= ~pd.MultiIndex.from_arrays([hashes, dataset.split_by]).duplicated()
    if (copies := int(is_copy.sum())) < max(2, _NEGLIGIBLE_SHARE * len(hashes)):
        return 0
    counts = np.unique(hashes, return_counts=True)[1]
    is_multiplied = len(counts) >= MIN_ROWS and np.gcd.reduce(counts) > 1  # the whole table is
    return copies if is_multiplied or _is_beyond_chance(dataset, hashes, _equal_pairs) else 0


def count_test_duplicates(dataset: Dataset) -> int:
    """How many rows of the test file are training rows, or 0 if chance explains them."""
    hashes, first = _row_hashes(dataset), dataset.training_rows

    def pairs_across(values: Array) -> int:
        return _equal_pairs(values) - _equal_pairs(values[:first]) - _equal_pairs(values[first:])

    copies = int(np.isin(hashes[first:], hashes[:first]).sum())
    if copies < max(2, _NEGLIGIBLE_SHARE * dataset.test_rows):
        return 0
    # Where rows repeat by chance, two files share them as often as one file repeats them.
    expected = _equal_pairs(hashes[:first]) * 2 * dataset.test_rows / (first - 1)
    is_too_often = pairs_across(hashes) > 2 * expected + 4 * np.sqrt(expected) + 10
    return copies if is_too_often or _is_beyond_chance(dataset, hashes, pairs_across) else 0


def _is_beyond_chance(dataset: Dataset, hashes: Array, pairs: Callable[[Array], int]) -> bool:
    """A few small categories repeat by chance. Then about as many pairs of rows are identical
    after each column is shuffled, or else as many differ in just one column.
    """
    rng, identical, count = np.random.default_rng(0), pairs(hashes), dataset.X.shape[1] + 1
    compared = [_column_hashes(dataset, j) for j in rng.permutation(count)[:_COLUMNS_COMPARED]]
    near = np.array([pairs(hashes - column) - identical for column in compared])
    columns = (rng.permutation(_column_hashes(dataset, j)) for j in range(count))
    shuffled = pairs(np.asarray(sum(columns)))
    if identical > 2 * max(count * near.mean(), shuffled):
        return True
    # In a narrow table many pairs differ in one column, but few would agree in that one as well.
    agreeing = np.array([_equal_pairs(column) for column in compared])
    odds = agreeing / np.maximum(math.comb(len(hashes), 2) - agreeing, 1)
    by_chance = max((near * odds).max(), shuffled, 1)
    return bool(identical > (2 if _repeats_evenly(hashes) else 10) * by_chance)


def _repeats_evenly(hashes: Array) -> bool:
    """Whether too many rows occur exactly k times, as after a part was appended again.

    With n(k) such rows, independent draws from any distribution make k! n(k) log-convex.
    """
    n = np.bincount(np.unique(hashes, return_counts=True)[1], minlength=12).astype(float)
    k = np.arange(2, 11)
    most = np.sqrt((k + 1) / k * (n[k - 1] + 3) * (n[k + 1] + 3))
    return bool((n[k] > 1.5 * most + 3 * np.sqrt(most)).any())


def with_duplicates_grouped(dataset: Dataset) -> Dataset:
    """Copies form a group, which takes in any group that one of them belongs to."""
    rows, firsts = np.arange(len(dataset.y)), first_occurrences(dataset)
    crosses_files = (rows >= dataset.training_rows) & (firsts < dataset.training_rows)
    kinds = [np.where(crosses_files, rows, firsts)]
    if dataset.split_by is not None:
        kinds.append(dataset.split_by)
    return replace(dataset, split_by=merge_groups(kinds).astype(np.int64))


def without_duplicates(dataset: Dataset) -> Dataset:
    return dataset.take(np.unique(first_occurrences(dataset)))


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
