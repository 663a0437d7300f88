"""Every metric of metrics.yaml, by way of `sklearn.metrics`."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from sklearn import metrics

from tuneworth.data.dataset import Array


@dataclass(frozen=True)
class Context:
    """What some metrics need to know beyond the rows that they score."""

    features: int
    positive: int | None = None
    weights: Array | None = None  # of those rows


# Truth, then the estimator's output: labels, or a column for each class. NaN means undefined.
Scorer = Callable[[Array, Array, Context], float]


def adjust_r2(r2: float, rows: int, features: int) -> float:
    freedom = rows - features - 1
    return 1 - (1 - r2) * (rows - 1) / freedom if freedom > 0 else math.nan


def _adjusted_r2(truth: Array, predicted: Array, context: Context) -> float:
    return adjust_r2(SCORERS["r2"](truth, predicted, context), len(truth), context.features)


def _of_labels(metric: Callable[..., float], **options: object) -> Scorer:
    return lambda truth, predicted, context: metric(
        truth, predicted, sample_weight=context.weights, **options
    )


def of_ranking(metric: Callable[..., float]) -> Scorer:
    """For the positive class of two; of more, the mean of each present class against the rest."""

    def score(truth: Array, scores: Array, context: Context) -> float:
        present = np.flatnonzero(np.bincount(truth))
        if len(present) < 2:
            return math.nan
        classes = present if context.positive is None else [context.positive]
        weighted = partial(metric, sample_weight=context.weights)
        return float(np.mean([weighted(truth == label, scores[:, label]) for label in classes]))

    return score


def _log_loss(truth: Array, probabilities: Array, context: Context) -> float:
    labels = range(probabilities.shape[1])
    return float(
        metrics.log_loss(truth, probabilities, labels=labels, sample_weight=context.weights)
    )


def _brier_skill(truth: Array, probabilities: Array, context: Context) -> float:
    if len(np.unique(truth)) < 2:
        return math.nan
    labels = range(probabilities.shape[1])
    return float(
        metrics.d2_brier_score(truth, probabilities, labels=labels, sample_weight=context.weights)
    )


SCORERS: dict[str, Scorer] = {
    "accuracy": _of_labels(metrics.accuracy_score),
    "balanced_accuracy": _of_labels(metrics.balanced_accuracy_score),
    "f1_macro": _of_labels(metrics.f1_score, average="macro"),
    "f1_weighted": _of_labels(metrics.f1_score, average="weighted"),
    "mcc": _of_labels(metrics.matthews_corrcoef),
    "roc_auc": of_ranking(metrics.roc_auc_score),
    "average_precision": of_ranking(metrics.average_precision_score),
    "log_loss": _log_loss,
    "brier_skill": _brier_skill,
    "r2": _of_labels(metrics.r2_score),
    "adjusted_r2": _adjusted_r2,
    "complement_rmse": lambda *arguments: 1 - SCORERS["rmse"](*arguments),
    "rmse": _of_labels(metrics.root_mean_squared_error),
    "mae": _of_labels(metrics.mean_absolute_error),
}
