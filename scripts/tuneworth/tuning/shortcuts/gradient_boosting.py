"""Gradient boosting (Friedman 2001) over scikit-learn's tree builder and loss functions."""

from typing import Any

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.tuning.internals import bag_sampler, boosting_loss, tree_grower
from tuneworth.tuning.shortcuts.fold import Fold

_EPSILON = np.finfo(np.float64).eps
_FLAT = 1e-150  # scikit-learn takes no step where the curvature is below this


def gradient_boosting(
    fold: Fold,
    random_state: int,
    n_estimators: int = 100,
    learning_rate: float = 0.1,
    subsample: float = 1.0,
) -> Array:
    rng, loss, draw_bag = (
        np.random.RandomState(random_state),
        boosting_loss(fold.classes),
        bag_sampler(),
    )
    grow = tree_grower(fold.X.shape, 0, rng, max_depth=3)
    rows = len(fold.y)
    both = np.vstack([fold.X, fold.X_new])  # one pass down each tree serves fitting and predicting
    raw = np.tile(_starting_point(fold, loss), (len(both), 1))
    fitted = raw[:rows] if fold.classes > 2 else raw[:rows, 0]
    members = (
        [(fold.y == label) * 1.0 for label in range(fold.classes)]
        if fold.classes > 2
        else [fold.target]
    )
    bag, weights = np.arange(rows), np.ones(rows)
    for _ in range(n_estimators):
        if subsample < 1.0:
            mask = draw_bag(rows, max(1, int(subsample * rows)), rng)
            bag, weights = mask.nonzero()[0], mask.astype(np.float64)
        residuals = np.ascontiguousarray(-loss.gradient(fold.target, fitted).reshape(rows, -1).T)
        for column, (residual, member) in enumerate(zip(residuals, members, strict=True)):
            tree = grow(fold.X, residual, weights)
            leaves, steps = tree.apply(both), tree.value[:, 0, 0]
            if fold.classes:
                _set_newton_steps(steps, leaves, bag, residual, member, fold.classes)
            raw[:, column] += (learning_rate * steps).take(leaves)
    if fold.classes > 2:
        return raw[rows:].argmax(axis=1)  # type: ignore[no-any-return]
    return raw[rows:, 0] >= 0 if fold.classes else raw[rows:, 0]


def _starting_point(fold: Fold, loss: Any) -> Array:
    if not fold.classes:
        return np.array([fold.target.mean()])
    shares = np.clip(np.bincount(fold.y) / len(fold.y), _EPSILON, 1 - _EPSILON)
    # For every row, as the library does: numpy may round a lone value otherwise than a long array.
    tiled = np.tile(shares, (len(fold.y), 1))
    return loss.link.link(tiled if fold.classes > 2 else tiled[:, 1].copy())[0]  # type: ignore[no-any-return]


def _set_newton_steps(
    steps: Array, leaves: Array, bag: Array, residual: Array, member: Array, classes: int
) -> None:
    """Each leaf's mean residual over its mean curvature, summed in the library's order of rows."""
    bagged_leaves = leaves.take(bag)
    by_leaf = bag.take(bagged_leaves.argsort(kind="stable"))
    terms = np.empty((2, len(bag)))
    residual.take(by_leaf, out=terms[0])
    probability = member.take(by_leaf) - terms[0]
    np.multiply(probability, 1 - probability, out=terms[1])
    shrink = (classes - 1) / classes if classes > 2 else 1.0
    start = 0
    for leaf, count in enumerate(np.bincount(bagged_leaves).tolist()):
        if count:
            slope, curvature = np.add.reduce(terms[:, start : start + count], axis=1).tolist()
            curvature /= count
            steps[leaf] = 0.0 if abs(curvature) < _FLAT else slope / count * shrink / curvature
            start += count
