"""Gradient boosting (Friedman 2001) over scikit-learn's tree builder and loss functions."""

from typing import Any

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.models.internals import bag_sampler, boosting_loss, tree_grower
from tuneworth.models.shortcuts.fold import Fold, Predicted

_DEPTH = 3
_NODES = 2 ** (_DEPTH + 1) - 1  # the most that a tree can have
_EPSILON = np.finfo(np.float64).eps
_FLAT = 1e-150  # scikit-learn takes no step where the curvature is below this


def gradient_boosting(
    fold: Fold,
    random_state: int,
    n_estimators: int = 100,
    learning_rate: float = 0.1,
    subsample: float = 1.0,
) -> Predicted:
    rng, loss = np.random.RandomState(random_state), boosting_loss(fold.classes)
    grow, draw_bag = tree_grower(fold.X.shape, 0, rng, max_depth=_DEPTH), bag_sampler()
    rows = len(fold.y)
    both = np.vstack([fold.X, fold.X_new])  # one pass down each tree serves fitting and predicting
    raw = np.tile(_starting_point(fold, loss), (len(both), 1))  # a column for each tree of a stage
    fitted = raw[:rows] if fold.classes > 2 else raw[:rows, 0]
    members = np.eye(fold.classes)[:, fold.y] if fold.classes > 2 else fold.target[None]
    first_nodes = _NODES * np.arange(raw.shape[1])[:, None]
    bag, weights = np.arange(rows), np.ones(rows)
    for _ in range(n_estimators):
        if subsample < 1.0:
            mask = draw_bag(rows, max(1, int(subsample * rows)), rng)
            bag, weights = mask.nonzero()[0], mask.astype(np.float64)
        residuals = np.ascontiguousarray(-loss.gradient(fold.target, fitted).reshape(rows, -1).T)
        trees = [grow(fold.X, residual, weights) for residual in residuals]
        if fold.classes:
            leaves = np.array([tree.apply(both) for tree in trees]) + first_nodes
            bagged = (each.take(bag, axis=1) for each in (leaves, residuals, members))
            raw += (learning_rate * _newton_steps(*bagged)).take(leaves.T)
        else:
            raw[:, 0] += (learning_rate * trees[0].value[:, 0, 0]).take(trees[0].apply(both))
    return _decide(raw[rows:], fold, loss)


def _decide(raw: Array, fold: Fold, loss: Any) -> Predicted:
    if not fold.classes:
        return Predicted(raw[:, 0])
    labels = raw.argmax(axis=1) if fold.classes > 2 else raw[:, 0] >= 0
    return Predicted(labels, loss.predict_proba(raw))


def _starting_point(fold: Fold, loss: Any) -> Array:
    if not fold.classes:
        return np.array([fold.target.mean()])
    shares = np.clip(np.bincount(fold.y) / len(fold.y), _EPSILON, 1 - _EPSILON)
    # For every row, as the library does: numpy may round a lone value otherwise than a long array.
    tiled = np.tile(shares, (len(fold.y), 1))
    return loss.link.link(tiled if fold.classes > 2 else tiled[:, 1].copy())[0]  # type: ignore[no-any-return]


def _newton_steps(leaves: Array, residuals: Array, members: Array) -> Array:
    """Each leaf's mean residual over its mean curvature, for all the trees of a stage at once.

    The arguments have a row for each tree. Sums must round as the library's do: a stable sort
    keeps its order of rows, and each node gets a leading zero, from which `sum` starts too.
    """
    trees, nodes = len(leaves), _NODES * len(leaves)
    keys = np.concatenate([np.arange(nodes), leaves.ravel()])
    terms = np.zeros((2, len(keys)))
    terms[0, nodes:] = residuals.ravel()
    probabilities = (members - residuals).ravel()
    np.multiply(probabilities, 1 - probabilities, out=terms[1, nodes:])
    sizes = np.bincount(keys)
    order = keys.astype(np.min_scalar_type(nodes)).argsort(kind="stable")  # a radix sort
    sums = np.add.reduceat(terms.take(order, axis=1), sizes.cumsum() - sizes, axis=1)
    slopes, curvatures = sums / np.maximum(sizes - 1, 1)
    if trees > 1:
        slopes *= (trees - 1) / trees
    curved = np.abs(curvatures) >= _FLAT
    return np.divide(slopes, curvatures, out=np.zeros(nodes), where=curved)  # type: ignore[no-any-return]
