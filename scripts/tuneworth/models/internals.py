"""Every private API that we use. Imports are local, so a library that moves one breaks no other."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array

UNLIMITED_DEPTH = np.iinfo(np.int32).max
Grow = Callable[[Array, Array, Array | None], Any]  # features, target and weights, to a tree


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
    """scikit-learn's compiled builder, set up once for many trees. Each draws once from `rng`."""
    from sklearn.tree._classes import CRITERIA_CLF, CRITERIA_REG
    from sklearn.tree._splitter import BestSplitter
    from sklearn.tree._tree import DepthFirstTreeBuilder, Tree

    rows, features = shape
    outputs = np.array([classes or 1], dtype=np.intp)
    if classes:
        impurity = CRITERIA_CLF[criterion or "gini"](1, outputs)
    else:
        impurity = CRITERIA_REG[criterion or "squared_error"](1, rows)
    least_leaf = min_samples_leaf, min_weight_leaf
    splitter = BestSplitter(impurity, max_features or features, *least_leaf, rng, None)
    depth = max_depth or UNLIMITED_DEPTH
    builder = DepthFirstTreeBuilder(
        splitter, 2 * min_samples_leaf, *least_leaf, depth, min_impurity_decrease
    )

    def grow(X: Array, y: Array, weights: Array | None) -> Any:
        tree = Tree(features, outputs, 1)
        builder.build(tree, X, y.reshape(-1, 1), weights, None)
        return tree

    return grow


def boosting_loss(classes: int) -> Any:
    from sklearn._loss.loss import HalfBinomialLoss, HalfMultinomialLoss, HalfSquaredError

    if classes > 2:
        return HalfMultinomialLoss(n_classes=classes)
    return HalfBinomialLoss() if classes else HalfSquaredError()


def bag_sampler() -> Callable[[int, int, np.random.RandomState], Array]:
    """Gradient boosting's draw of so many rows out of so many, as a mask."""
    from sklearn.ensemble._gradient_boosting import _random_sample_mask

    return _random_sample_mask  # type: ignore[no-any-return]


def check_parameter_values(estimator: Any) -> None:
    """Raise what `fit` would raise for a value out of range, without data to fit."""
    if getattr(estimator, "_parameter_constraints", None):
        estimator._validate_params()


def lightgbm_synonyms() -> dict[str, list[str]]:
    """All the names of each parameter, by its main name."""
    from lightgbm.basic import _ConfigAliases

    return _ConfigAliases._get_all_param_aliases()
