"""The rows that an algorithm of the user's sets aside, to tell when it has stopped improving."""

import numpy as np

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME
from tuneworth.decisions.folds import cut_rows

WATCHED_SHARE = 0.15


def watched_rows(dataset: Dataset, rows: Array, seed: int) -> Array:
    """A mask over `rows`. Each class is cut by itself, and one row of each stays to be fitted.

    Under `time` they are the latest, whatever their classes.
    """
    if not dataset.labels:
        return np.isin(rows, cut_rows(dataset, rows, 1 - WATCHED_SHARE, seed)[1])
    parts = [] if dataset.splitter == TIME else _strata(dataset, rows)
    watched = [
        cut_rows(dataset, part, min(1 - WATCHED_SHARE, 1 - 1 / len(part)), seed)[1]
        for part in parts or [rows]
    ]
    aside = np.isin(rows, np.concatenate(watched))
    classes, firsts = np.unique(dataset.y[rows], return_index=True)
    aside[firsts[~np.isin(classes, dataset.y[rows[~aside]])]] = False
    return aside


def _strata(dataset: Dataset, rows: Array) -> list[Array]:
    """Those that can be cut. A group stays whole, and counts as its rarest class."""
    y = dataset.y[rows]
    units = rows if dataset.split_by is None else dataset.split_by[rows]
    unit_of_row = np.unique(units, return_inverse=True)[1]
    rarity = np.argsort(np.argsort(np.bincount(y), kind="stable"))[y]
    rarest = np.full(unit_of_row.max() + 1, rarity.max())
    np.minimum.at(rarest, unit_of_row, rarity)
    strata, sizes = np.unique(rarest, return_counts=True)
    return [rows[rarest[unit_of_row] == stratum] for stratum in strata[sizes > 1]]
