"""Columns that give the target away, most often because they are filled in after it."""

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

_MOST_ROWS = 5000
_FEW_ROWS = 100  # so few lie far apart, and even a noisy column can put them in order
# An honest measurement can explain 99% of a quantity, as a length does of a weight.
_LEAST_STRENGTH = {"classification": 0.99, "regression": 0.998}


def refuse_target_leakage(dataset: Dataset, accepted: Collection[str]) -> None:
    """Only the user knows whether such a column is there when a prediction is needed."""
    names = [name for name in dict.fromkeys(_find_giveaways(dataset)) if name not in accepted]
    if not names or len({column.source for column in dataset.columns}) == 1:
        return
    columns, arguments = listed(map(repr, names)), shlex.join(names)
    subject = f"column {columns} alone gives" if len(names) == 1 else f"columns {columns} each give"
    raise UserError(
        f"{subject} the target away. If that is known only after the target is, add --drop "
        f"{arguments}. If it is known when you predict, add --keep {arguments}. In a config, and "
        "from Python, these are called drop and keep."
    )


def _find_giveaways(dataset: Dataset) -> list[str]:
    rows = np.random.default_rng(0).permutation(len(dataset.y))
    if dataset.splitter == GROUP:
        # Where a group has one target, any column that tells the groups apart would seem to.
        pairs = pd.MultiIndex.from_arrays([np.asarray(dataset.split_by)[rows], dataset.y[rows]])
        rows = rows[~pairs.duplicated()]
    X, y = dataset.X[rows[:_MOST_ROWS]], dataset.y[rows[:_MOST_ROWS]]
    return [
        column.source
        for values, column in zip(X.T, dataset.columns, strict=True)
        if _predictive_strength(values, y, column, dataset) > _LEAST_STRENGTH[dataset.task]
    ]


def _predictive_strength(values: Array, y: Array, column: Column, dataset: Dataset) -> float:
    """How alike the targets of neighbours in this column are: 0 by chance, 1 at the most."""
    order = np.argsort(values, kind="stable")  # the rows are shuffled, so ties are in random order
    values, y = np.nan_to_num(values[order], nan=np.inf), y[order]
    ties = values[1:] == values[:-1]
    # Levels have no order, so only rows of one level are neighbours.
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
    # A column can sort a very rare class apart by luck, but not with one value for each class.
    is_telling = by_chance >= 5 or len(np.unique(values)) == len(dataset.labels)
    return float(1 - (changes.sum() - boundaries) / by_chance) if is_telling else 0.0


def _explained_share(y: Array, pairs: Array) -> float:
    """An R² from the steps between neighbours, less those that even the target itself takes."""
    steps, least = np.mean(np.diff(y)[pairs] ** 2), np.mean(np.diff(np.sort(y)) ** 2)
    # Where one outlier holds most of the variance, the steps say nothing.
    return float(1 - (steps - least) / (2 * y.var())) if least < y.var() / 20 else 0.0


def _squared_correlation(values: Array, y: Array) -> float:
    """The highest on plain and logarithmic scales. A column with a gap has none."""
    if not np.isfinite(values).all() or not np.ptp(values):
        return 0.0
    scales = [[one, np.log(one)] if one.min() > 0 else [one] for one in (values, y)]
    return float(max(np.corrcoef(a, b)[0, 1] ** 2 for a, b in product(*scales)))
