"""AdaBoost (SAMME, Zhu et al. 2009; R2, Drucker 1997) over scikit-learn's tree builder."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.utils.extmath import softmax

from tuneworth.data.dataset import Array
from tuneworth.models.internals import Grow, tree_grower
from tuneworth.models.shortcuts.fold import MAX_SEED, Declined, Fold, Predicted
from tuneworth.models.shortcuts.trees import leaf_values

_EPSILON = np.finfo(np.float64).eps
# A round's predictions of the new rows, its say in the vote, and the next weights (None to stop).
Round = tuple[Array, float, Array | None]


def adaboost(
    fold: Fold, random_state: int, n_estimators: int = 50, learning_rate: float = 1.0
) -> Predicted:
    rng, tree_rng = np.random.RandomState(random_state), np.random.RandomState(0)
    grow = tree_grower(fold.X.shape, fold.classes, tree_rng, max_depth=1 if fold.classes else 3)
    boost: Callable[[Array], Round | None]
    if fold.classes:
        boost = partial(_classify, fold, grow, learning_rate)
    else:
        boost = partial(_regress, fold, grow, learning_rate, rng)
    weights = np.full(len(fold.y), 1 / len(fold.y))
    votes, says = [], np.zeros(n_estimators)
    for index in range(n_estimators):
        tree_rng.seed(rng.randint(MAX_SEED))
        outcome = boost(np.maximum(weights, _EPSILON))
        if outcome is None:
            break
        vote, says[index], reweighted = outcome
        votes.append(vote)
        if reweighted is None or not 0 < (total := reweighted.sum()) < np.inf:
            break
        weights = reweighted / total
    if not votes:
        raise Declined("the first tree is no better than chance")
    if fold.classes:
        return _elect(votes, says, fold.classes)
    return Predicted(_weighted_median(votes, says))


def _classify(fold: Fold, grow: Grow, learning_rate: float, weights: Array) -> Round | None:
    stump = grow(fold.X, fold.target, weights)
    verdicts = stump.value[:, 0].argmax(axis=1)
    wrong = verdicts.take(stump.apply(fold.X)) != fold.y
    error = (wrong * weights).sum() / weights.sum()
    vote = verdicts.take(stump.apply(fold.X_new))
    if error <= 0:
        return vote, 1.0, None
    if error >= 1.0 - 1.0 / fold.classes:
        return None
    say = learning_rate * (np.log((1.0 - error) / error) + np.log(fold.classes - 1.0))
    return vote, say, np.exp(np.log(weights) + say * wrong)


def _regress(
    fold: Fold, grow: Grow, learning_rate: float, rng: np.random.RandomState, weights: Array
) -> Round | None:
    # What `rng.choice(rows, rows, p=weights)` draws, without its checks.
    cumulative = weights.cumsum()
    drawn = (cumulative / cumulative[-1]).searchsorted(rng.random_sample(len(weights)), "right")
    tree = grow(fold.X.take(drawn, axis=0), fold.target.take(drawn), None)
    misses = np.abs(leaf_values(tree, fold.X)[:, 0] - fold.target)
    misses /= misses.max() or 1.0
    error = (weights * misses).sum()
    vote = leaf_values(tree, fold.X_new)[:, 0]
    if error <= 0:
        return vote, 1.0, None
    if error >= 0.5:
        return None
    beta = error / (1.0 - error)
    say = learning_rate * np.log(1.0 / beta)
    return vote, say, weights * np.power(beta, (1.0 - misses) * learning_rate)


def _elect(votes: list[Array], says: Array, classes: int) -> Predicted:
    ballots = np.where(np.eye(classes, dtype=bool), 1.0, -1 / (classes - 1))
    tally = np.zeros((len(votes[0]), classes))
    for vote, say in zip(votes, says, strict=False):
        tally += (ballots * say).take(vote, axis=0)
    tally /= says.sum()
    if classes > 2:
        return Predicted(tally.argmax(axis=1), softmax(tally / (classes - 1)))
    lead = tally[:, 1] - tally[:, 0]
    return Predicted(lead > 0, softmax(np.vstack([-lead, lead]).T / 2))


def _weighted_median(votes: list[Array], says: Array) -> Array:
    predictions = np.array(votes).T
    order = np.argsort(predictions, axis=1)
    cumulative = np.cumsum(says[order], axis=1)
    middle = (cumulative >= 0.5 * cumulative[:, -1:]).argmax(axis=1)
    rows = np.arange(len(predictions))
    return predictions[rows, order[rows, middle]]  # type: ignore[no-any-return]
