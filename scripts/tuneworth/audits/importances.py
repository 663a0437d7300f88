"""Estimate which parameters mattered in a search."""

import numpy as np
from sklearn.ensemble import RandomForestRegressor
from sklearn.inspection import permutation_importance

from tuneworth.audits.finished_search import FinishedSearch, as_choice
from tuneworth.data.dataset import Array

FEWEST_TRIALS = 10
_TREES, _MOST_TRIALS_PER_TREE = 50, 1000
_OUTLIER_DISTANCE = 3  # Scores are clipped this many interquartile ranges below the lower quartile.


def parameter_importances(search: FinishedSearch) -> dict[str, float] | None:
    """Return each parameter's share of the permutation importance in a forest, the largest first.

    The forest predicts the scores, which are clipped so that a few diverged trials do not count.
    The result is None if there are too few trials, or nothing explains their scores.
    """
    is_scored = np.isfinite(search.scores)
    if is_scored.sum() < FEWEST_TRIALS or not search.space:
        return None
    X = np.column_stack([_as_feature(search, name) for name in search.space])[is_scored]
    lower, upper = np.quantile(search.scores[is_scored], [0.25, 0.75])
    floor = lower - _OUTLIER_DISTANCE * (upper - lower) if upper > lower else -np.inf
    scores = search.scores[is_scored].clip(min=floor)
    # Rounding keeps the last digits, which a spreadsheet drops, from breaking ties between splits.
    scores = ((scores - scores.max()) / (np.ptp(scores) or 1)).round(6)
    forest = RandomForestRegressor(
        _TREES, min_samples_leaf=2, max_samples=min(len(X), _MOST_TRIALS_PER_TREE), random_state=0
    ).fit(X, scores)
    found = permutation_importance(forest, X, scores, random_state=0).importances_mean.clip(min=0)
    if not found.sum() > 0:
        return None
    shares = zip(search.space, (found / found.sum()).tolist(), strict=True)
    return dict(sorted(shares, key=lambda item: -item[1]))


def _as_feature(search: FinishedSearch, name: str) -> Array:
    """Return a parameter's rank in each trial, or -1 in a trial that did not use it."""
    is_used = np.array([name in params for params in search.params])
    values = [as_choice(params[name]) for params in search.params if name in params]
    is_numeric = all(isinstance(value, int | float) for value in values)
    feature = np.full(len(is_used), -1)
    feature[is_used] = np.unique(
        values if is_numeric else list(map(repr, values)), return_inverse=True
    )[1]
    return feature
