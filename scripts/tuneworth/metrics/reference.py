"""This module computes every metric of metrics.yaml with `sklearn.metrics`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn import metrics

from tuneworth.data.dataset import Array


@dataclass(frozen=True)
class ScoringContext:
    """A context holds what some metrics need besides the true values and the predictions.

    These are the number of features, the index of the positive class if there are two classes, and
    the sample weights of the scored rows.
    """

    features: int
    positive: int | None = None
    weights: Array | None = None


# A scorer takes the true values and the estimator's output, which is its predictions or one column
# for each class. It returns NaN if the metric is undefined on these rows.
Scorer = Callable[[Array, Array, ScoringContext], float]


def adjust_r2(r2: float, rows: int, features: int) -> float:
    """Return R² adjusted for the number of features, or NaN if there are too few rows."""
    degrees_of_freedom = rows - features - 1
    return 1 - (1 - r2) * (rows - 1) / degrees_of_freedom if degrees_of_freedom > 0 else math.nan


def _adjusted_r2(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    return adjust_r2(SCORERS["r2"](y_true, y_pred, context), len(y_true), context.features)


def _prediction_scorer(metric: Callable[..., float], **options: object) -> Scorer:
    """Turn a scikit-learn metric that takes the output of `predict` into a scorer."""
    return lambda y_true, y_pred, context: metric(
        y_true, y_pred, sample_weight=context.weights, **options
    )


def of_ranking(metric: Callable[..., float]) -> Scorer:
    """Turn a binary ranking metric, such as ROC AUC, into a scorer.

    With two classes it scores the positive one. With more, it averages one-vs-rest scores over the
    classes that are present.
    """

    def score(y_true: Array, scores: Array, context: ScoringContext) -> float:
        present = np.flatnonzero(np.bincount(y_true))
        if len(present) < 2:
            return math.nan
        classes = present if context.positive is None else [context.positive]
        weighted = partial(metric, sample_weight=context.weights)
        return float(np.mean([weighted(y_true == label, scores[:, label]) for label in classes]))

    return score


def _log_loss(y_true: Array, y_proba: Array, context: ScoringContext) -> float:
    labels = range(y_proba.shape[1])
    return float(metrics.log_loss(y_true, y_proba, labels=labels, sample_weight=context.weights))


def _brier_skill(y_true: Array, y_proba: Array, context: ScoringContext) -> float:
    if len(np.unique(y_true)) < 2:
        return math.nan
    labels = range(y_proba.shape[1])
    return float(
        metrics.d2_brier_score(y_true, y_proba, labels=labels, sample_weight=context.weights)
    )


SCORERS: dict[str, Scorer] = {
    "accuracy": _prediction_scorer(metrics.accuracy_score),
    "balanced_accuracy": _prediction_scorer(metrics.balanced_accuracy_score),
    "f1_macro": _prediction_scorer(metrics.f1_score, average="macro"),
    "f1_weighted": _prediction_scorer(metrics.f1_score, average="weighted"),
    "mcc": _prediction_scorer(metrics.matthews_corrcoef),
    "roc_auc": of_ranking(metrics.roc_auc_score),
    "average_precision": of_ranking(metrics.average_precision_score),
    "log_loss": _log_loss,
    "brier_skill": _brier_skill,
    "r2": _prediction_scorer(metrics.r2_score),
    "adjusted_r2": _adjusted_r2,
    "complement_rmse": lambda *arguments: 1 - SCORERS["rmse"](*arguments),
    "rmse": _prediction_scorer(metrics.root_mean_squared_error),
    "mae": _prediction_scorer(metrics.mean_absolute_error),
}
