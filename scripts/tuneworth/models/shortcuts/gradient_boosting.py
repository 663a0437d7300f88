"""This shortcut runs gradient boosting (Friedman 2001) on scikit-learn's builder and losses."""

from typing import Any

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.models.internals import bag_sampler, boosting_loss, tree_grower
from tuneworth.models.shortcuts.fold import ShortcutFold, ShortcutPredictions

_DEPTH = 3
_MAX_NODES = 2 ** (_DEPTH + 1) - 1  # A tree of that depth has at most this many nodes.
_EPSILON = np.finfo(np.float64).eps
_MIN_CURVATURE = 1e-150  # scikit-learn takes no step where the curvature is below this.


def gradient_boosting(
    fold: ShortcutFold,
    random_state: int,
    n_estimators: int = 100,
    learning_rate: float = 0.1,
    subsample: float = 1.0,
) -> ShortcutPredictions:
    """Fit gradient boosting to the fold's training rows, and predict its test rows."""
    rng = np.random.RandomState(random_state)
    loss = boosting_loss(fold.classes)
    grow = tree_grower(fold.X.shape, 0, rng, max_depth=_DEPTH)
    draw_bag = bag_sampler()
    rows = len(fold.y)
    # The training and test rows are stacked, so that each tree is applied only once.
    X_all = np.vstack([fold.X, fold.X_new])
    # The raw predictions have one column for each tree of a boosting stage.
    raw = np.tile(_initial_raw_prediction(fold, loss), (len(X_all), 1))
    raw_train = raw[:rows] if fold.classes > 2 else raw[:rows, 0]
    y_one_hot = np.eye(fold.classes)[:, fold.y] if fold.classes > 2 else fold.target[None]
    first_nodes = _MAX_NODES * np.arange(raw.shape[1])[:, None]
    bag, weights = np.arange(rows), np.ones(rows)
    for _ in range(n_estimators):
        if subsample < 1.0:
            mask = draw_bag(rows, max(1, int(subsample * rows)), rng)
            bag, weights = mask.nonzero()[0], mask.astype(np.float64)
        residuals = np.ascontiguousarray(-loss.gradient(fold.target, raw_train).reshape(rows, -1).T)
        trees = [grow(fold.X, residual, weights) for residual in residuals]
        if fold.classes:
            leaves = np.array([tree.apply(X_all) for tree in trees]) + first_nodes
            bagged = (array.take(bag, axis=1) for array in (leaves, residuals, y_one_hot))
            raw += (learning_rate * _newton_steps(*bagged)).take(leaves.T)
        else:
            raw[:, 0] += (learning_rate * trees[0].value[:, 0, 0]).take(trees[0].apply(X_all))
    return _to_predictions(raw[rows:], fold, loss)


def _to_predictions(raw: Array, fold: ShortcutFold, loss: Any) -> ShortcutPredictions:
    if not fold.classes:
        return ShortcutPredictions(raw[:, 0])
    labels = raw.argmax(axis=1) if fold.classes > 2 else raw[:, 0] >= 0
    return ShortcutPredictions(labels, loss.predict_proba(raw))


def _initial_raw_prediction(fold: ShortcutFold, loss: Any) -> Array:
    if not fold.classes:
        return np.array([fold.target.mean()])
    shares = np.clip(np.bincount(fold.y) / len(fold.y), _EPSILON, 1 - _EPSILON)
    # scikit-learn applies the link to every row, and NumPy may round a single value differently.
    tiled = np.tile(shares, (len(fold.y), 1))
    return loss.link.link(tiled if fold.classes > 2 else tiled[:, 1].copy())[0]  # type: ignore[no-any-return]


def _newton_steps(leaves: Array, residuals: Array, y_one_hot: Array) -> Array:
    """Return each leaf's mean residual divided by its mean curvature, for a whole stage.

    The arguments have one row for each tree. The sums must round as scikit-learn's do, so a stable
    sort keeps its order of rows, and each node gets a leading zero, from which `sum` also starts.
    """
    trees, nodes = len(leaves), _MAX_NODES * len(leaves)
    keys = np.concatenate([np.arange(nodes), leaves.ravel()])
    terms = np.zeros((2, len(keys)))
    terms[0, nodes:] = residuals.ravel()
    probabilities = (y_one_hot - residuals).ravel()
    np.multiply(probabilities, 1 - probabilities, out=terms[1, nodes:])
    sizes = np.bincount(keys)
    order = keys.astype(np.min_scalar_type(nodes)).argsort(kind="stable")  # NumPy uses radix sort.
    sums = np.add.reduceat(terms.take(order, axis=1), sizes.cumsum() - sizes, axis=1)
    slopes, curvatures = sums / np.maximum(sizes - 1, 1)
    if trees > 1:
        slopes *= (trees - 1) / trees
    has_curvature = np.abs(curvatures) >= _MIN_CURVATURE
    return np.divide(slopes, curvatures, out=np.zeros(nodes), where=has_curvature)  # type: ignore[no-any-return]
