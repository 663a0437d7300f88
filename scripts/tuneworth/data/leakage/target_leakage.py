"""This module finds target leakage: a feature that alone predicts the target almost exactly."""

import shlex
from collections.abc import Collection
from itertools import product

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.core.wording import listed
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.settings import GROUP
from tuneworth.data.summary import Column

_MAX_ROWS = 5000
# With fewer rows, the targets lie so far apart that even a noisy feature can sort them.
_FEW_ROWS = 100
# A legitimate feature can explain 99% of a regression target, as length does for weight.
_MIN_STRENGTH = {"classification": 0.99, "regression": 0.998}


def refuse_target_leakage(dataset: Dataset, accepted: Collection[str]) -> None:
    """Raise a UserError if a feature that is not in `accepted` predicts the target by itself.

    Only the user knows whether such a column is available at prediction time.
    """
    names = [
        name for name in dict.fromkeys(_find_leaking_features(dataset)) if name not in accepted
    ]
    if not names or len({column.source for column in dataset.columns}) == 1:
        return
    columns, arguments = listed(map(repr, names)), shlex.join(names)
    subject = (
        f"column {columns} alone predicts" if len(names) == 1 else f"columns {columns} each predict"
    )
    raise UserError(
        f"{subject} the target almost exactly, which suggests target leakage. If that is known "
        f"only after the target is, add --drop {arguments}. If it is known when you predict, add "
        f"--keep {arguments}. In a config, and from Python, these are called drop and keep."
    )


def _find_leaking_features(dataset: Dataset) -> list[str]:
    rows = np.random.default_rng(0).permutation(len(dataset.y))
    if dataset.splitter == GROUP:
        # If a group has one target, any feature that identifies the groups would seem to leak. So
        # only one row is kept for each pair of group and target.
        pairs = pd.MultiIndex.from_arrays([np.asarray(dataset.split_by)[rows], dataset.y[rows]])
        rows = rows[~pairs.duplicated()]
    X, y = dataset.X[rows[:_MAX_ROWS]], dataset.y[rows[:_MAX_ROWS]]
    return [
        column.source
        for values, column in zip(X.T, dataset.columns, strict=True)
        if _predictive_strength(values, y, column, dataset) > _MIN_STRENGTH[dataset.task]
    ]


def _predictive_strength(values: Array, y: Array, column: Column, dataset: Dataset) -> float:
    """Return how alike the targets are for rows adjacent in this column: 0 by chance, at most 1."""
    # The rows were shuffled, so ties are in random order.
    order = np.argsort(values, kind="stable")
    values, y = np.nan_to_num(values[order], nan=np.inf), y[order]
    ties = values[1:] == values[:-1]
    # Categories have no order, so only rows of the same level count as adjacent.
    pairs = ties if column.kind == "category" else np.ones_like(ties)
    if pairs.sum() < len(y) / 2 or y.min() == y.max():
        return 0.0
    if dataset.task == "regression" and len(y) < _FEW_ROWS and column.kind != "category":
        return _squared_correlation(values, y)
    if dataset.task == "regression":
        return max(_explained_share(scale, pairs) for scale in (y, pd.Series(y).rank().to_numpy()))
    changes = (y[1:] != y[:-1]) & pairs
    boundaries = min(np.count_nonzero(changes & ~ties), len(dataset.labels) - 1)
    by_chance = pairs.sum() * (1 - np.sum((np.bincount(y) / len(y)) ** 2))
    # A feature can separate a very rare class by luck, but not with exactly one value per class.
    is_conclusive = by_chance >= 5 or len(np.unique(values)) == len(dataset.labels)
    return float(1 - (changes.sum() - boundaries) / by_chance) if is_conclusive else 0.0


def _explained_share(y: Array, pairs: Array) -> float:
    """Estimate R² from the differences between adjacent targets, beyond those when sorted."""
    steps, min_steps = np.mean(np.diff(y)[pairs] ** 2), np.mean(np.diff(np.sort(y)) ** 2)
    # If one outlier holds most of the variance, the differences are uninformative.
    return float(1 - (steps - min_steps) / (2 * y.var())) if min_steps < y.var() / 20 else 0.0


def _squared_correlation(values: Array, y: Array) -> float:
    """Return the highest squared correlation on linear and log scales, or 0 with any NaN."""
    if not np.isfinite(values).all() or not np.ptp(values):
        return 0.0
    scales = [[vector, np.log(vector)] if vector.min() > 0 else [vector] for vector in (values, y)]
    return float(max(np.corrcoef(a, b)[0, 1] ** 2 for a, b in product(*scales)))
