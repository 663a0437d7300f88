"""This module computes the gain of one score over another, in a form that can be averaged."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from tuneworth.metrics.settings import METRICS, is_relative
from tuneworth.stats.ranks import DECIMALS

Floats = NDArray[np.float64]
ROUNDING = 10.0**-DECIMALS
NEGLIGIBLE = 0.0005  # Tables print a smaller gain as 0.000.
OVER_CONSTANT = {"default": "default_over_constant", "tuned": "tuned_over_constant"}
_MIN_DISTANCE = 1e-12


def plain_gain(
    before: ArrayLike, after: ArrayLike, lower: bool = False, relative_to: float | None = None
) -> Floats:
    """Return how much better `after` is than `before`. Higher is better unless `lower` is set.

    The gain is the difference of the scores. If the perfect score is given as `relative_to`, it is
    instead the fraction by which the distance to that score falls.
    """
    difference = np.subtract(before, after) if lower else np.subtract(after, before)
    if relative_to is None:
        return np.asarray(difference)
    distance = np.abs(np.subtract(before, relative_to))
    return np.asarray(difference / np.maximum(distance, _MIN_DISTANCE))


def gain(metric: str, before: ArrayLike, after: ArrayLike) -> Floats:
    """Return the gain in one of our metrics, which is relative if the metric is an error.

    R² is floored at 0 and a relative gain at −1, so that no single dataset dominates a mean.
    """
    old, new = np.asarray(before, dtype=float), np.asarray(after, dtype=float)
    if is_relative(metric):
        errors = _error(metric, old), _error(metric, new)
        change = np.maximum(plain_gain(*errors, lower=True, relative_to=0), -1)
    else:
        change = plain_gain(comparable(metric, old), comparable(metric, new))
    return np.asarray(np.where(np.abs(change) < ROUNDING, 0.0, change))


def comparable(metric: str, scores: ArrayLike) -> Floats:
    """Rescale scores so that higher is better and a difference means the same on any dataset."""
    values = np.asarray(scores, dtype=float)
    if is_relative(metric):
        return np.asarray(-np.log(_error(metric, values)))
    return np.asarray(np.maximum(values, 0)) if METRICS[metric].gain == "floored" else values


def direction(metric: str) -> int:
    """Return 1 if higher scores are better, and −1 if lower ones are."""
    return -1 if METRICS[metric].lower else 1


def with_gains(replicates: pd.DataFrame) -> pd.DataFrame:
    """Add columns for the gain from tuning, and for each model's gain over a dummy baseline.

    A gain is NaN where one of its scores is missing.
    """
    pairs = {"gain": ("default", "tuned")}
    pairs |= {column: ("baseline", arm) for arm, column in OVER_CONSTANT.items()}
    gains = pd.DataFrame(np.nan, replicates.index, list(pairs))
    for metric, rows in replicates.groupby("metric"):
        for column, (before, after) in pairs.items():
            gains.loc[rows.index, column] = gain(metric, rows[before], rows[after])
    return replicates.join(gains)


def family_means(by_dataset: Any, families: Mapping[str, str]) -> Any:
    """Average a Series or DataFrame that is indexed by dataset within each dataset family."""
    return by_dataset.groupby(by_dataset.index.map(families)).mean()


def _error(metric: str, scores: Floats) -> Floats:
    """Convert the scores of a relative metric to errors that are greater than zero."""
    return np.asarray(
        np.maximum(1 - scores if METRICS[metric].gain == "complement" else scores, ROUNDING)
    )
