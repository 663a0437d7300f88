"""These shortcuts fit decision trees and random forests with scikit-learn's tree builder."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.models.internals import tree_grower
from tuneworth.models.shortcuts.fold import (
    MAX_SEED,
    ShortcutDeclined,
    ShortcutFold,
    ShortcutPredictions,
)


def leaf_values(tree: Any, X: Array) -> Array:
    """Return the class fractions of each row's leaf or, for regression, its mean in one column."""
    return tree.value[:, 0].take(tree.apply(X), axis=0)  # type: ignore[no-any-return]


def decision_tree(fold: ShortcutFold, random_state: int, **limits: Any) -> ShortcutPredictions:
    """Fit a decision tree to the fold's training rows, and predict its test rows."""
    if limits.get("criterion") in ("poisson", "friedman_mse"):
        raise ShortcutDeclined("a criterion with rules of its own")
    grow = tree_grower(fold.X.shape, fold.classes, np.random.RandomState(random_state), **limits)
    return _to_predictions(leaf_values(grow(fold.X, fold.target, None), fold.X_new), fold)


def random_forest(
    fold: ShortcutFold,
    random_state: int,
    n_estimators: int = 100,
    min_weight_fraction_leaf: float = 0.0,
    min_samples_leaf: int = 1,
    class_weight: str | None = None,
    **features: Any,
) -> ShortcutPredictions:
    """Fit a random forest to the fold's training rows, and predict its test rows."""
    if not isinstance(min_samples_leaf, int) or min_samples_leaf < 1:
        raise ShortcutDeclined("a least leaf that is no count of rows")
    rows, columns = fold.X.shape
    max_features = features.get("max_features", "sqrt" if fold.classes else 1.0)
    rng = np.random.RandomState(random_state)
    seeds = rng.randint(MAX_SEED, size=n_estimators).tolist()
    grow = tree_grower(
        fold.X.shape,
        fold.classes,
        rng,
        max_features=_feature_count(max_features, columns),
        min_samples_leaf=min_samples_leaf,
        min_weight_leaf=min_weight_fraction_leaf * rows,
    )
    draw = _bootstrap(rows, fold.class_weights(class_weight), rng)
    total = np.zeros((len(fold.X_new), fold.classes or 1))
    for seed in seeds:
        # The bootstrap and the splitter each start from the tree's seed.
        rng.seed(seed)
        weights = np.bincount(draw(), minlength=rows).astype(np.float64)
        rng.seed(seed)
        total += leaf_values(grow(fold.X, fold.target, weights), fold.X_new)
    return _to_predictions(total / n_estimators, fold)


def _bootstrap(rows: int, weights: Array | None, rng: np.random.RandomState) -> Callable[[], Array]:
    """Return a function that draws the row indices of a bootstrap sample.

    With weights, it draws the same rows as `rng.choice`, without its checks.
    """
    if weights is None:
        return lambda: rng.randint(0, rows, rows)
    cumulative = (weights / weights.sum()).cumsum()
    cumulative /= cumulative[-1]
    return lambda: cumulative.searchsorted(rng.random_sample(rows), "right")


def _feature_count(max_features: Any, columns: int) -> int:
    """Convert `max_features` to a number of features, as scikit-learn does."""
    if isinstance(max_features, float):
        return max(1, int(max_features * columns))
    if max_features in ("sqrt", "log2"):
        return max(1, int(getattr(math, max_features)(columns)))
    raise ShortcutDeclined(f"max_features={max_features!r}")


def _to_predictions(values: Array, fold: ShortcutFold) -> ShortcutPredictions:
    return (
        ShortcutPredictions(values.argmax(axis=1), values)
        if fold.classes
        else ShortcutPredictions(values[:, 0])
    )
