"""This shortcut runs AdaBoost (SAMME, Zhu et al. 2009; R2, Drucker 1997) on the tree builder."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.utils.extmath import softmax

from tuneworth.data.dataset import Array
from tuneworth.models.internals import Grow, tree_grower
from tuneworth.models.shortcuts.fold import (
    MAX_SEED,
    ShortcutDeclined,
    ShortcutFold,
    ShortcutPredictions,
)
from tuneworth.models.shortcuts.trees import leaf_values

_EPSILON = np.finfo(np.float64).eps
# A boosting round gives its tree's predictions for the test rows, the tree's weight in the
# ensemble, and the next sample weights, which are None if boosting should stop.
Round = tuple[Array, float, Array | None]


def adaboost(
    fold: ShortcutFold, random_state: int, n_estimators: int = 50, learning_rate: float = 1.0
) -> ShortcutPredictions:
    """Fit AdaBoost to the fold's training rows, and predict its test rows."""
    rng, tree_rng = np.random.RandomState(random_state), np.random.RandomState(0)
    grow = tree_grower(fold.X.shape, fold.classes, tree_rng, max_depth=1 if fold.classes else 3)
    boost: Callable[[Array], Round | None]
    if fold.classes:
        boost = partial(_classification_round, fold, grow, learning_rate)
    else:
        boost = partial(_regression_round, fold, grow, learning_rate, rng)
    sample_weight = np.full(len(fold.y), 1 / len(fold.y))
    tree_predictions, tree_weights = [], np.zeros(n_estimators)
    for index in range(n_estimators):
        tree_rng.seed(rng.randint(MAX_SEED))
        outcome = boost(np.maximum(sample_weight, _EPSILON))
        if outcome is None:
            break
        prediction, tree_weights[index], reweighted = outcome
        tree_predictions.append(prediction)
        if reweighted is None or not 0 < (total := reweighted.sum()) < np.inf:
            break
        sample_weight = reweighted / total
    if not tree_predictions:
        raise ShortcutDeclined("the first tree is no better than chance")
    if fold.classes:
        return _weighted_vote(tree_predictions, tree_weights, fold.classes)
    return ShortcutPredictions(_weighted_median(tree_predictions, tree_weights))


def _classification_round(
    fold: ShortcutFold, grow: Grow, learning_rate: float, sample_weight: Array
) -> Round | None:
    """Fit one stump by SAMME, or return None if it is no better than chance."""
    stump = grow(fold.X, fold.target, sample_weight)
    leaf_classes = stump.value[:, 0].argmax(axis=1)
    is_wrong = leaf_classes.take(stump.apply(fold.X)) != fold.y
    error = (is_wrong * sample_weight).sum() / sample_weight.sum()
    prediction = leaf_classes.take(stump.apply(fold.X_new))
    if error <= 0:
        return prediction, 1.0, None
    if error >= 1.0 - 1.0 / fold.classes:
        return None
    tree_weight = learning_rate * (np.log((1.0 - error) / error) + np.log(fold.classes - 1.0))
    return prediction, tree_weight, np.exp(np.log(sample_weight) + tree_weight * is_wrong)


def _regression_round(
    fold: ShortcutFold,
    grow: Grow,
    learning_rate: float,
    rng: np.random.RandomState,
    sample_weight: Array,
) -> Round | None:
    """Fit one tree by AdaBoost.R2, or return None if its mean loss is 0.5 or more."""
    # This draws the same rows as `rng.choice(rows, rows, p=sample_weight)`, without its checks.
    cumulative = sample_weight.cumsum()
    drawn = (cumulative / cumulative[-1]).searchsorted(
        rng.random_sample(len(sample_weight)), "right"
    )
    tree = grow(fold.X.take(drawn, axis=0), fold.target.take(drawn), None)
    losses = np.abs(leaf_values(tree, fold.X)[:, 0] - fold.target)
    losses /= losses.max() or 1.0
    error = (sample_weight * losses).sum()
    prediction = leaf_values(tree, fold.X_new)[:, 0]
    if error <= 0:
        return prediction, 1.0, None
    if error >= 0.5:
        return None
    beta = error / (1.0 - error)
    tree_weight = learning_rate * np.log(1.0 / beta)
    return prediction, tree_weight, sample_weight * np.power(beta, (1.0 - losses) * learning_rate)


def _weighted_vote(
    tree_predictions: list[Array], tree_weights: Array, classes: int
) -> ShortcutPredictions:
    class_codes = np.where(np.eye(classes, dtype=bool), 1.0, -1 / (classes - 1))
    decision = np.zeros((len(tree_predictions[0]), classes))
    for prediction, tree_weight in zip(tree_predictions, tree_weights, strict=False):
        decision += (class_codes * tree_weight).take(prediction, axis=0)
    decision /= tree_weights.sum()
    if classes > 2:
        return ShortcutPredictions(decision.argmax(axis=1), softmax(decision / (classes - 1)))
    margin = decision[:, 1] - decision[:, 0]
    return ShortcutPredictions(margin > 0, softmax(np.vstack([-margin, margin]).T / 2))


def _weighted_median(tree_predictions: list[Array], tree_weights: Array) -> Array:
    by_row = np.array(tree_predictions).T
    order = np.argsort(by_row, axis=1)
    cumulative = np.cumsum(tree_weights[order], axis=1)
    middle = (cumulative >= 0.5 * cumulative[:, -1:]).argmax(axis=1)
    rows = np.arange(len(by_row))
    return by_row[rows, order[rows, middle]]  # type: ignore[no-any-return]
