"""These metrics use plain NumPy, since scikit-learn's spend most of their time on validation."""

import math

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.metrics import reference
from tuneworth.metrics.auc import binary_auc
from tuneworth.metrics.reference import Scorer, ScoringContext


def _class_counts(y_true: Array, y_pred: Array) -> tuple[Array, Array, Array]:
    """Return, for each class, the numbers of true, predicted and correctly predicted rows."""
    size = max(y_true.max(), y_pred.max()) + 1
    return (
        np.bincount(y_true, minlength=size),
        np.bincount(y_pred, minlength=size),
        np.bincount(y_true[y_true == y_pred], minlength=size),
    )


def _accuracy(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    return np.count_nonzero(y_true == y_pred) / len(y_true)


def _balanced_accuracy(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    n_true, _, n_correct = _class_counts(y_true, y_pred)
    return float(np.mean(n_correct[n_true > 0] / n_true[n_true > 0]))


def _f1_by_class(y_true: Array, y_pred: Array) -> tuple[Array, Array]:
    """Return the F1 score and the support of each class that is present or predicted."""
    n_true, n_predicted, n_correct = _class_counts(y_true, y_pred)
    seen = n_true + n_predicted > 0
    return 2.0 * n_correct[seen] / (n_true + n_predicted)[seen], n_true[seen]


def _f1_macro(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    return float(np.mean(_f1_by_class(y_true, y_pred)[0]))


def _f1_weighted(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    f1, support = _f1_by_class(y_true, y_pred)
    return float(np.average(f1, weights=support))


def _r2(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    residual = np.sum((y_true - y_pred) ** 2)
    total = np.sum((y_true - y_true.mean()) ** 2)
    if total == 0:
        return float(reference.SCORERS["r2"](y_true, y_pred, context))
    return float(1 - residual / total)


def _adjusted_r2(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    return reference.adjust_r2(_r2(y_true, y_pred, context), len(y_true), context.features)


def _rmse(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    return math.sqrt(np.mean((y_true - y_pred) ** 2))


def _brier_skill(y_true: Array, y_proba: Array, context: ScoringContext) -> float:
    rows = len(y_true)
    shares = np.bincount(y_true) / rows
    error = np.vdot(y_proba, y_proba) - 2 * y_proba[np.arange(rows), y_true].sum() + rows
    return float(1 - error / rows / (1 - shares @ shares)) if shares.max() < 1 else math.nan


def _log_loss(y_true: Array, y_proba: Array, context: ScoringContext) -> float:
    epsilon = np.finfo(float).eps
    return float(-np.log(y_proba[np.arange(len(y_true)), y_true].clip(epsilon, 1 - epsilon)).mean())


def _mcc(y_true: Array, y_pred: Array, context: ScoringContext) -> float:
    size = max(y_true.max(), y_pred.max()) + 1
    true_shares = np.bincount(y_true, minlength=size) / len(y_true)
    predicted_shares = np.bincount(y_pred, minlength=size) / len(y_true)
    covariance = np.mean(y_true == y_pred) - true_shares @ predicted_shares
    variances = (1 - true_shares @ true_shares) * (1 - predicted_shares @ predicted_shares)
    return float(covariance / variances**0.5) if variances else 0.0


# These equal scikit-learn's results to the last bit. The tuning study's two engines must break
# every tie alike, so do not reorder their arithmetic.
_EXACT: dict[str, Scorer] = {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "f1_macro": _f1_macro,
    "f1_weighted": _f1_weighted,
    "r2": _r2,
    "adjusted_r2": _adjusted_r2,
    "rmse": _rmse,
    "complement_rmse": lambda y_true, y_pred, context: 1 - _rmse(y_true, y_pred, context),
}
# These equal scikit-learn's results up to rounding. Like the exact ones, they ignore weights.
_WITHIN_ROUNDING: dict[str, Scorer] = {
    "brier_skill": _brier_skill,
    "log_loss": _log_loss,
    "mcc": _mcc,
}
# These take sample weights, and equal scikit-learn's results up to rounding.
_WEIGHTED: dict[str, Scorer] = {"roc_auc": reference.of_ranking(binary_auc)}


def scorers(*, weighted: bool, exact: bool) -> dict[str, Scorer]:
    """Return the fastest suitable scorer for each metric, which may be scikit-learn's own.

    With `weighted` the scorers use sample weights, and with `exact` they equal scikit-learn's to
    the last bit.
    """
    if exact:
        return reference.SCORERS | ({} if weighted else _EXACT)
    return reference.SCORERS | _WEIGHTED | ({} if weighted else _EXACT | _WITHIN_ROUNDING)
