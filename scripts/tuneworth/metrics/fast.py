"""The metrics in NumPy, since scikit-learn spends most of a score's time on checking its input."""

import math

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.metrics import reference
from tuneworth.metrics.auc import binary_auc
from tuneworth.metrics.reference import Context, Scorer


def _tallies(truth: Array, predicted: Array) -> tuple[Array, Array, Array]:
    """For each class: its rows, the rows predicted as it, and the rows that are both."""
    size = max(truth.max(), predicted.max()) + 1
    return (
        np.bincount(truth, minlength=size),
        np.bincount(predicted, minlength=size),
        np.bincount(truth[truth == predicted], minlength=size),
    )


def _accuracy(truth: Array, predicted: Array, context: Context) -> float:
    return np.count_nonzero(truth == predicted) / len(truth)


def _balanced_accuracy(truth: Array, predicted: Array, context: Context) -> float:
    actual, _, hits = _tallies(truth, predicted)
    return float(np.mean(hits[actual > 0] / actual[actual > 0]))


def _f1_by_class(truth: Array, predicted: Array) -> tuple[Array, Array]:
    actual, claimed, hits = _tallies(truth, predicted)
    seen = actual + claimed > 0
    return 2.0 * hits[seen] / (actual + claimed)[seen], actual[seen]


def _f1_macro(truth: Array, predicted: Array, context: Context) -> float:
    return float(np.mean(_f1_by_class(truth, predicted)[0]))


def _f1_weighted(truth: Array, predicted: Array, context: Context) -> float:
    f1, support = _f1_by_class(truth, predicted)
    return float(np.average(f1, weights=support))


def _r2(truth: Array, predicted: Array, context: Context) -> float:
    residual = np.sum((truth - predicted) ** 2)
    total = np.sum((truth - truth.mean()) ** 2)
    if total == 0:
        return float(reference.SCORERS["r2"](truth, predicted, context))
    return float(1 - residual / total)


def _adjusted_r2(truth: Array, predicted: Array, context: Context) -> float:
    return reference.adjust_r2(_r2(truth, predicted, context), len(truth), context.features)


def _rmse(truth: Array, predicted: Array, context: Context) -> float:
    return math.sqrt(np.mean((truth - predicted) ** 2))


def _brier_skill(truth: Array, chances: Array, context: Context) -> float:
    rows, shares = len(truth), np.bincount(truth) / len(truth)
    error = np.vdot(chances, chances) - 2 * chances[np.arange(rows), truth].sum() + rows
    return float(1 - error / rows / (1 - shares @ shares)) if shares.max() < 1 else math.nan


def _log_loss(truth: Array, chances: Array, context: Context) -> float:
    least = np.finfo(float).eps
    return float(-np.log(chances[np.arange(len(truth)), truth].clip(least, 1 - least)).mean())


def _mcc(truth: Array, predicted: Array, context: Context) -> float:
    size = max(truth.max(), predicted.max()) + 1
    actual, claimed = (np.bincount(one, minlength=size) / len(truth) for one in (truth, predicted))
    spread = (1 - actual @ actual) * (1 - claimed @ claimed)
    return float((np.mean(truth == predicted) - actual @ claimed) / spread**0.5) if spread else 0.0


# Equal to scikit-learn's results to the last bit. The tuning study's two engines must break every
# tie alike, so the order of the arithmetic matters in these.
_EXACT: dict[str, Scorer] = {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "f1_macro": _f1_macro,
    "f1_weighted": _f1_weighted,
    "r2": _r2,
    "adjusted_r2": _adjusted_r2,
    "rmse": _rmse,
    "complement_rmse": lambda truth, predicted, context: 1 - _rmse(truth, predicted, context),
}
_WITHIN_ROUNDING: dict[str, Scorer] = {
    "brier_skill": _brier_skill,
    "log_loss": _log_loss,
    "mcc": _mcc,
}
# Also within rounding. All of the above ignore the rows' weights.
_WEIGHTED: dict[str, Scorer] = {"roc_auc": reference.of_ranking(binary_auc)}


def scorers(*, weighted: bool, exact: bool) -> dict[str, Scorer]:
    """For every metric the quickest formula that serves, which may be scikit-learn's own."""
    if exact:
        return reference.SCORERS | ({} if weighted else _EXACT)
    return reference.SCORERS | _WEIGHTED | ({} if weighted else _EXACT | _WITHIN_ROUNDING)
