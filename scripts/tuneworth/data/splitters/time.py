"""This cross-validator tests only on rows that are later than the training rows."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import BaseCrossValidator

from tuneworth.data.dataset import Array, Split

# If there are groups too, each window holds out one in this many of the groups that recur in it.
_GROUP_ROTATION = 3


class TimeWindowSplit(BaseCrossValidator):  # type: ignore[misc]
    """This tests on consecutive time windows, and trains on all rows before each window.

    Unlike `TimeSeriesSplit`, it is given each row's time. So the rows need not be sorted, rows
    with the same time stay together, and `gap` is measured in time instead of rows.

    `window_starts` holds, for each window, the approximate fraction of the rows that precede it.
    A window ends where the next one starts. Rows within `gap` before a window are not trained on.
    """

    def __init__(self, window_starts: ArrayLike, *, gap: float = 0) -> None:
        self.window_starts = window_starts
        self.gap = gap

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return int(np.size(self.window_starts))

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """Yield the training and test indices of each window, from the earliest to the latest.

        `groups` holds each row's time as a number. If it has further columns, they hold groups,
        and no test row then shares a group with a training row.
        """
        times, *group_columns = np.atleast_2d(np.asarray(groups).T)
        starts = _start_times(times, np.asarray(self.window_starts))
        if starts[0] - self.gap <= times.min():
            raise ValueError("the `gap` leaves no training row before the first window")
        for window, (start, end) in enumerate(zip(starts, [*starts[1:], np.inf], strict=True)):
            train = np.flatnonzero(times < start - self.gap)
            test = np.flatnonzero((start <= times) & (times < end))
            for column in group_columns:
                train, test = _separate_groups(train, test, column, window)
            yield train, test


def _separate_groups(train: Array, test: Array, groups: Array, window: int) -> Split:
    """Remove rows from a window's split until its two sides share no group.

    The test set keeps its new groups and some of the recurring ones, whose earlier rows leave the
    training set. Keeping all of them would leave no training rows if every group recurs.
    """
    recurring = np.intersect1d(groups[train], groups[test])
    held_out = recurring[window % min(_GROUP_ROTATION, len(recurring) or 1) :: _GROUP_ROTATION]
    train = train[~np.isin(groups[train], held_out)]
    if not len(train):
        raise ValueError("a window's earlier rows are all of its own group")
    return train, test[~np.isin(groups[test], groups[train])]


def _start_times(times: Array, fractions: Array) -> Array:
    """Return the time that each fraction of the rows precedes, moved so that no two are equal."""
    distinct_times, counts = np.unique(times, return_counts=True)
    n_windows = len(fractions)
    if len(distinct_times) <= n_windows:
        raise ValueError(f"{n_windows} windows need {n_windows + 1} distinct times")
    fraction_before = (np.cumsum(counts) - counts) / len(times)
    nearest = np.array([np.abs(fraction_before - fraction).argmin() for fraction in fractions])
    windows = np.arange(n_windows)
    offsets = np.maximum.accumulate(nearest - windows).clip(1, len(distinct_times) - n_windows)
    return np.asarray(distinct_times[offsets + windows])
