"""This module holds every use of another library's private API.

Each function imports what it needs, so that a change in one private API breaks only that function.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array

UNLIMITED_DEPTH = np.iinfo(np.int32).max
# Such a function takes the features, the target and the sample weights, and returns a fitted tree.
Grow = Callable[[Array, Array, Array | None], Any]


def tree_grower(
    shape: tuple[int, int],
    classes: int,
    rng: np.random.RandomState,
    *,
    criterion: str | None = None,
    max_depth: int | None = None,
    max_features: int | None = None,
    min_samples_leaf: int = 1,
    min_weight_leaf: float = 0.0,
    min_impurity_decrease: float = 0.0,
) -> Grow:
    """Return a function that fits trees with scikit-learn's compiled builder.

    The builder is set up once for data of this shape. Each tree draws one number from `rng`.
    """
    from sklearn.tree._classes import CRITERIA_CLF, CRITERIA_REG
    from sklearn.tree._splitter import BestSplitter
    from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

    rows, features = shape
    n_classes = np.array([classes or 1], dtype=np.intp)
    if classes:
        impurity = CRITERIA_CLF[criterion or "gini"](1, n_classes)
    else:
        impurity = CRITERIA_REG[criterion or "squared_error"](1, rows)
    leaf_limits = min_samples_leaf, min_weight_leaf
    splitter = BestSplitter(impurity, max_features or features, *leaf_limits, rng, None)
    depth = max_depth or UNLIMITED_DEPTH
    builder = DepthFirstTreeBuilder(
        splitter, 2 * min_samples_leaf, *leaf_limits, depth, min_impurity_decrease
    )

    def grow(X: Array, y: Array, weights: Array | None) -> Any:
        tree = Tree(features, n_classes, 1)
        builder.build(tree, X, y.reshape(-1, 1), weights, None)
        return tree

    return grow


def boosting_loss(classes: int) -> Any:
    """Return scikit-learn's default gradient boosting loss. `classes` is 0 for regression."""
    from sklearn._loss.loss import HalfBinomialLoss, HalfMultinomialLoss, HalfSquaredError

    if classes > 2:
        return HalfMultinomialLoss(n_classes=classes)
    return HalfBinomialLoss() if classes else HalfSquaredError()


def bag_sampler() -> Callable[[int, int, np.random.RandomState], Array]:
    """Return the function with which gradient boosting draws its subsample as a row mask."""
    from sklearn.ensemble._gradient_boosting import _random_sample_mask

    return _random_sample_mask  # type: ignore[no-any-return]


def check_parameter_values(estimator: Any) -> None:
    """Raise the error that `fit` would raise for an invalid parameter, without any data."""
    if getattr(estimator, "_parameter_constraints", None):
        estimator._validate_params()


def lightgbm_synonyms() -> dict[str, list[str]]:
    """Return all the names of each LightGBM parameter, keyed by its main name."""
    from lightgbm.basic import _ConfigAliases

    return _ConfigAliases._get_all_param_aliases()
