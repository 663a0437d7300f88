"""These functions divide rows into blocks that are about independent, as a jackknife needs."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import GROUP, TIME

# Rows that are close in time are correlated, so only long time windows count as independent.
_MAX_TIME_BLOCKS = 10


def independent_blocks(dataset: Dataset, rows: Array, n_blocks: int, seed: int) -> Array:
    """Return a block number below `n_blocks` for each of `rows`.

    With a time split, the blocks are consecutive time windows. Otherwise rows or whole groups
    are dealt to the blocks at random.
    """
    keys = rows if dataset.split_by is None else dataset.split_by[rows]
    if dataset.splitter == TIME and np.ptp(keys):
        return _time_blocks(keys, min(n_blocks, _MAX_TIME_BLOCKS))
    if dataset.splitter == GROUP and dataset.groups is not None:
        merged = merge_groups([keys, *(groups[rows] for groups in dataset.further_groups)])
        # If one merged group would hold most rows, only the first column of groups is respected.
        if np.bincount(merged).max() <= len(rows) / 2:
            return _random_blocks(merged, n_blocks, seed)
    # A test file may hold a single group or time, and its rows are then dealt one by one.
    return _random_blocks(keys if np.ptp(keys) else rows, n_blocks, seed)


def merge_groups(group_columns: list[Array]) -> Array:
    """Return a group for each row, such that rows that share a group in any column share it."""
    uniques = [
        np.unique(groups, return_index=True, return_inverse=True) for groups in group_columns
    ]
    # In this graph, each row is linked to the first row of each of its groups.
    first_rows = np.concatenate([firsts[group_of_row] for _, firsts, group_of_row in uniques])
    n_rows = len(group_columns[0])
    edges = np.tile(np.arange(n_rows), len(group_columns)), first_rows
    graph = coo_array((np.ones(len(first_rows)), edges), shape=(n_rows, n_rows))
    return np.asarray(connected_components(graph, directed=False)[1])


def _random_blocks(groups: Array, n_blocks: int, seed: int) -> Array:
    distinct, group_of_row = np.unique(groups, return_inverse=True)
    shuffled = np.random.default_rng(seed).permutation(len(distinct))
    return np.asarray(shuffled[group_of_row] % n_blocks)


def _time_blocks(times: Array, n_blocks: int) -> Array:
    """Return time windows of about equal size. There are at least two."""
    n_earlier_rows = np.sort(times).searchsorted(times)
    blocks = n_earlier_rows * n_blocks // len(times)
    return np.asarray(blocks if blocks.any() else times > times.min(), int)
