"""Choose the training rows that a model sets aside for early stopping."""

import numpy as np

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import TIME
from tuneworth.decisions.folds import cut_rows

VALIDATION_SHARE = 0.15


def validation_mask(dataset: Dataset, rows: Array, seed: int) -> Array:
    """Return a mask over `rows` that marks the validation rows.

    Each class gives its share, and keeps at least one training row. Under `time` the validation
    rows are the latest, whatever their classes.
    """
    if not dataset.labels:
        return np.isin(rows, cut_rows(dataset, rows, 1 - VALIDATION_SHARE, seed)[1])
    parts = [] if dataset.splitter == TIME else _strata(dataset, rows)
    chosen = [
        cut_rows(dataset, part, min(1 - VALIDATION_SHARE, 1 - 1 / len(part)), seed)[1]
        for part in parts or [rows]
    ]
    is_validation = np.isin(rows, np.concatenate(chosen))
    classes, firsts = np.unique(dataset.y[rows], return_index=True)
    is_validation[firsts[~np.isin(classes, dataset.y[rows[~is_validation]])]] = False
    return is_validation


def _strata(dataset: Dataset, rows: Array) -> list[Array]:
    """Return the rows of each class that can be split. A group counts as its rarest class."""
    y = dataset.y[rows]
    units = rows if dataset.split_by is None else dataset.split_by[rows]
    unit_of_row = np.unique(units, return_inverse=True)[1]
    rarity = np.argsort(np.argsort(np.bincount(y), kind="stable"))[y]
    rarest = np.full(unit_of_row.max() + 1, rarity.max())
    np.minimum.at(rarest, unit_of_row, rarity)
    strata, sizes = np.unique(rarest, return_counts=True)
    return [rows[rarest[unit_of_row] == stratum] for stratum in strata[sizes > 1]]
