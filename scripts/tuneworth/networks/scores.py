"""These functions score a network or a baseline, and return the scores that its record holds.

They use plain NumPy, because scikit-learn's input validation takes longer than an epoch of a small
network. A test holds them equal to scikit-learn's.
"""

import math

import numpy as np

from tuneworth.core.struct import Task
from tuneworth.data.dataset import Array
from tuneworth.metrics.auc import binary_auc
from tuneworth.metrics.binary import confusion_matrix, probability_errors
from tuneworth.metrics.confusion import class_rates
from tuneworth.networks.records import (
    THRESHOLD,
    BinaryScores,
    MulticlassScores,
    RegressionScores,
    Scores,
)


def score_outputs(
    task: Task, y: Array, outputs: Array, weights: Array | None = None
) -> Scores | None:
    """Score a network's outputs, or return None if any of them is NaN or infinite.

    The outputs are the predicted values of a regression, the probabilities of the positive class,
    or a matrix with the probability of each of more than two classes.
    """
    if not np.isfinite(outputs).all():
        return None
    outputs = outputs.astype(np.float64)
    if task == "regression":
        return _score_regression(y, outputs, weights)
    scores = score_classes(y, predicted_classes(outputs), outputs, weights)
    if outputs.ndim == 1:
        return scores.but(**probability_errors(y, outputs, weights))
    errors = outputs - (y[:, None] == np.arange(outputs.shape[1]))
    return scores.but(mse=float(np.average((errors**2).sum(axis=1), weights=weights)))


def predicted_classes(probabilities: Array) -> Array:
    """Return the index of each row's most probable class. The positive class of two is 1."""
    if probabilities.ndim == 1:
        return (probabilities > THRESHOLD).astype(int)
    return np.asarray(probabilities.argmax(axis=1))


def score_classes(
    y_true: Array, y_pred: Array, y_score: Array, weights: Array | None = None
) -> BinaryScores | MulticlassScores:
    """Score predicted classes. The ROC AUC comes from `y_score`, and is None if it is undefined.

    With more than two classes, `y_score` has a column for each.
    """
    if y_score.ndim > 1:
        return _score_multiclass(y_true.astype(int), y_pred.astype(int), y_score, weights)
    matrix = confusion_matrix(y_true, y_pred, weights)
    auc = binary_auc(y_true == 1, y_score, weights)
    return BinaryScores(
        accuracy=matrix.accuracy, auc=None if math.isnan(auc) else auc, **matrix._asdict()
    )


def _score_multiclass(
    y_true: Array, y_pred: Array, y_score: Array, weights: Array | None
) -> MulticlassScores:
    """Score more than two classes. The averages leave out a class that these rows do not have.

    As in scikit-learn, such a class still counts in the rates if it is predicted.
    """
    n_classes = y_score.shape[1]
    matrix = np.bincount(y_true * n_classes + y_pred, weights, n_classes**2).reshape(n_classes, -1)
    hits, actual, predicted = matrix.diagonal(), matrix.sum(axis=1), matrix.sum(axis=0)
    present = np.union1d(y_true, y_pred)
    counts = np.column_stack([hits, predicted - hits, actual - hits])[present]
    rates = [class_rates(tp, fp, fn) for tp, fp, fn in counts.tolist()]
    averages = {
        name + suffix: float(np.average([rate[name] for rate in rates], weights=support))
        for name in rates[0]
        for suffix, support in (("", None), ("_weighted", actual[present]))
    }
    aucs = [binary_auc(y_true == k, y_score[:, k], weights) for k in np.flatnonzero(actual)]
    return MulticlassScores(
        accuracy=float(hits.sum() / actual.sum()),
        auc=float(np.mean(aucs)) if len(aucs) > 1 else None,
        one_class=bool(np.ptp(y_pred) == 0),
        **averages,
    )


def _score_regression(y: Array, predictions: Array, weights: Array | None) -> RegressionScores:
    mse = float(np.average((y - predictions) ** 2, weights=weights))
    variance = float(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights))
    return RegressionScores(
        r2=1 - mse / variance if variance and np.ptp(y) else None,
        rmse=math.sqrt(mse),
        mae=float(np.average(np.abs(y - predictions), weights=weights)),
        mse=mse,
    )
