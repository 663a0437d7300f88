"""A metric on models' outputs. For a metric on two labels, it also fits the threshold."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from tuneworth.data.dataset import Array, Dataset
from tuneworth.decide.records import Validation
from tuneworth.metrics import fast
from tuneworth.metrics.reference import Context, Scorer
from tuneworth.metrics.settings import METRICS

_THRESHOLDS = 40


@dataclass(frozen=True, eq=False)
class Scoring:
    metric: str
    dataset: Dataset

    @property
    def direction(self) -> int:
        return -1 if METRICS[self.metric].lower else 1

    @property
    def on_labels(self) -> bool:
        return METRICS[self.metric].needs == "labels"

    @property
    def fits_threshold(self) -> bool:
        return self.on_labels and self.dataset.positive is not None

    def predictions(self, output: Array, threshold: float | None = None) -> Array:
        """Classes by position, or quantities."""
        if not self.dataset.labels:
            return output[:, 0]
        if threshold is None or (positive := self.dataset.positive) is None:
            return np.asarray(output.argmax(axis=1))
        return np.where(output[:, positive] >= threshold, positive, 1 - positive)

    def score(self, truth: Array, output: Array, predictions: Array) -> float:
        context = Context(len(self.dataset.columns), self.dataset.positive)
        return float(
            _SCORERS[self.metric](truth, predictions if self.on_labels else output, context)
        )

    def validate(self, truth: Array, output: Array) -> Validation:
        """Of thresholds that tie, the one nearest to 0.5 is taken."""
        thresholds = self._thresholds(output) if self.fits_threshold else [None]
        merits = [
            self.direction * self.score(truth, output, self.predictions(output, threshold))
            for threshold in thresholds
        ]
        if not np.isfinite(merits).all():
            return Validation(merit=None)
        return Validation(merit=max(merits), threshold=thresholds[int(np.argmax(merits))])

    def _thresholds(self, output: Array) -> list[float | None]:
        """Evenly spaced, and at quantiles, which reach the small chances of a rare class."""
        shares = np.arange(1, _THRESHOLDS) / _THRESHOLDS
        quantiles = np.quantile(output[:, self.dataset.positive], [*shares[::2], 0.98, 0.99, 0.995])
        # Rounded, since a chance that many rows share would otherwise be split by its last digits.
        rounded = {float(f"{value:.3g}") for value in (*shares, *quantiles)} - {0.0, 1.0}
        return [*sorted(rounded, key=lambda value: (abs(value - 0.5), value))]


# Intervals take hundreds of scores, and scikit-learn spends most of its time on checks.


def _brier_skill(truth: Array, chances: Array, context: Context) -> float:
    rows, shares = len(truth), np.bincount(truth) / len(truth)
    error = np.vdot(chances, chances) - 2 * chances[np.arange(rows), truth].sum() + rows
    return float(1 - error / rows / (1 - shares @ shares)) if shares.max() < 1 else math.nan


def _roc_auc(truth: Array, chances: Array, context: Context) -> float:
    def against_the_rest(label: int) -> float:
        ranks = rankdata(chances[:, label])[truth == label]
        return float((ranks.mean() - (len(ranks) + 1) / 2) / (len(truth) - len(ranks)))

    if len(present := np.unique(truth)) < 2:
        return math.nan
    labels = present if context.positive is None else [context.positive]
    return float(np.mean([against_the_rest(label) for label in labels]))


def _log_loss(truth: Array, chances: Array, context: Context) -> float:
    least = np.finfo(float).eps
    return float(-np.log(chances[np.arange(len(truth)), truth].clip(least, 1 - least)).mean())


def _mcc(truth: Array, predicted: Array, context: Context) -> float:
    size = max(truth.max(), predicted.max()) + 1
    actual, claimed = (np.bincount(one, minlength=size) / len(truth) for one in (truth, predicted))
    spread = (1 - actual @ actual) * (1 - claimed @ claimed)
    return float((np.mean(truth == predicted) - actual @ claimed) / spread**0.5) if spread else 0.0


_SCORERS: dict[str, Scorer] = fast.SCORERS | {
    "brier_skill": _brier_skill,
    "roc_auc": _roc_auc,
    "log_loss": _log_loss,
    "mcc": _mcc,
}
