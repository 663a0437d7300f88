"""Dates or numbers: only rows later than those fitted are scored. Or none, to choose no column."""

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.data.splits import Split, Splitter

WINDOWS = 5  # of the tuning study's test part
_TURNS = 3  # with `group` too, a window holds out one in so many of its recurring groups
_MOST_BLOCKS = 10  # neighbouring rows are alike, so only long stretches count as independent


class TimeSplitter(Splitter):
    """Every cut lies between two instants. A window is fitted on all that came before its gap."""

    is_ordered = True

    @property
    def times(self) -> Array:
        return np.asarray(self.dataset.split_by)

    def holdout(self, test_size: float, seed: int) -> Split:
        return self.windows(self.rows, np.array([1 - test_size]))[0]

    def window(self, replicate: int) -> int:
        """Counted back from the latest."""
        return replicate % WINDOWS

    def replicate(self, test_size: float, seed: int, number: int) -> Split:
        starts = np.linspace(1 - test_size, 1, WINDOWS, endpoint=False)
        return self.windows(self.rows, starts)[-1 - self.window(number)]

    def folds(self, rows: Array, count: int, seed: int) -> list[Split]:
        """From the earliest to the latest. The first of `count` + 1 equal parts is only fitted."""
        return self.windows(rows, np.arange(1, count + 1) / (count + 1))

    def for_validation(self, rows: Array, seed: int) -> tuple[Array, Array | None]:
        order = rows[np.argsort(self.times[rows], kind="stable")]
        return order, np.flatnonzero(np.diff(self.times[order])) + 1

    def blocks(self, rows: Array, count: int, seed: int) -> Array:
        times = self.times[rows]
        if not np.ptp(times):
            return super().blocks(rows, count, seed)
        earlier = np.sort(times).searchsorted(times)
        blocks = earlier * min(count, _MOST_BLOCKS) // len(rows)
        return np.asarray(blocks if blocks.any() else times > times.min(), int)

    def size(self) -> str:
        return f"{super().size()} at {len(np.unique(self.times))} distinct times"

    def windows(self, rows: Array, shares: Array) -> list[Split]:
        """As positions within `rows`. Each window starts after about that share of them."""
        times = self.times[rows]
        starts = _starts(times, shares)
        if starts[0] - self.dataset.gap <= times.min():
            raise ValueError("the `gap` leaves no row to fit before the first window")
        windows = [
            (
                np.flatnonzero(times < start - self.dataset.gap),
                np.flatnonzero((start <= times) & (times < end)),
            )
            for start, end in zip(starts, [*starts[1:], np.inf], strict=True)
        ]
        for groups in self.dataset.further_groups:
            windows = [
                _with_new_groups(one, groups[rows], turn) for turn, one in enumerate(windows)
            ]
        return windows


def _with_new_groups(window: Split, groups: Array, turn: int) -> Split:
    """It scores the groups that are new, and a share of those that recur, whose past is not fitted.

    To score them all would leave nothing to fit where every group recurs.
    """
    fitted, scored = window
    recurring = np.intersect1d(groups[fitted], groups[scored])
    held_out = recurring[turn % min(_TURNS, len(recurring) or 1) :: _TURNS]
    fitted = fitted[~np.isin(groups[fitted], held_out)]
    if not len(fitted):
        raise ValueError("a window's earlier rows are all of its own group")
    return fitted, scored[~np.isin(groups[scored], groups[fitted])]


def _starts(times: Array, shares: Array) -> Array:
    """The nearest instants, moved apart where two shares would have the same."""
    instants, counts = np.unique(times, return_counts=True)
    if len(instants) <= len(shares):
        raise ValueError(f"{len(shares)} windows need {len(shares) + 1} distinct times")
    before = (np.cumsum(counts) - counts) / len(times)
    nearest = np.array([np.abs(before - share).argmin() for share in shares])
    steps = np.arange(len(shares))
    firsts = np.maximum.accumulate(nearest - steps).clip(1, len(instants) - len(shares))
    return np.asarray(instants[firsts + steps])
