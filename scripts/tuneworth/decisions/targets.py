"""Regression targets: their outliers, the scale on which they are fitted, and prediction bounds."""

import inspect
import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from scipy.stats import skew
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils import get_tags

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset

Bounds = tuple[float, float]

_LOSS_PARAMETERS = ("objective", "loss", "loss_function", "criterion")
_LOSS_FOR_POSITIVE_TARGETS = re.compile("(?i)poisson|gamma|tweedie|logerror|mape")
# A deviance is undefined for a prediction of 0, so none lies below this share of the least
# positive target.
_FLOOR = 0.001
# Predictions may leave the targets' range by these shares of its width. A straight line often holds
# somewhat beyond the training rows, while an exponential soon goes astray.
_EXTRAPOLATION, _EXPONENTIAL_EXTRAPOLATION = 0.5, 0.1
_FEWEST_OUTLIERS_ALLOWED, _MOST_OUTLIERS, _MOST_OUTLIER_SHARE = 3, 10, 0.02
_OUTLIER_TO_REST = 0.25  # An outlier's squared deviation is above this share of all other rows'.
_OUTLIER_VARIANCE = 2 / 3
_LONG_TAIL = 1  # A target has a long right tail if its skewness is above this.


class TargetScale(Enum):
    STANDARD = auto()  # The target is standardised.
    LOG = auto()  # Its logarithm is standardised.
    RESCALED = auto()  # It is divided by its standard deviation, so that 0 stays 0.
    OWN_UNITS = auto()  # It is fitted as it is.


def needs_positive_target(class_path: str, arguments: Params) -> bool:
    """Return whether this is a model of counts or amounts, which a centred target would break."""
    if any(_LOSS_FOR_POSITIVE_TARGETS.search(str(arguments.get(key))) for key in _LOSS_PARAMETERS):
        return True
    kind = import_object(class_path)
    if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
        return False
    known = inspect.signature(kind).parameters
    model = kind(**{name: value for name, value in arguments.items() if name in known})
    return bool(get_tags(model).target_tags.positive_only)


def is_skewed(table: Dataset) -> bool:
    """Return whether the target is never negative, and either has zeros or a long right tail."""
    y = table.y[: table.training_rows]
    if table.labels or y.min() < 0:
        return False
    return bool(y.min() == 0 or skew(y) > _LONG_TAIL)


def is_log_scale_more_even(table: Dataset) -> bool:
    """Return whether a positive target has a long tail, outliers aside, that its log lacks."""
    y = np.delete(table.y[: table.training_rows], outlier_rows(table))
    if table.y[: table.training_rows].min() <= 0 or not np.ptp(y):
        return False
    return bool(skew(y) > max(_LONG_TAIL, 2 * abs(skew(np.log(y)))))


def outlier_rows(table: Dataset) -> Array:
    """Return the few training rows that hold most of the target's variance, if there are any."""
    return np.arange(0) if table.labels else _outliers(table.y[: table.training_rows])


def _outliers(y: Array) -> Array:
    """Return the farthest values, if a clear gap parts them from the rest."""
    squares = (y - np.median(y)) ** 2
    most = int(np.clip(_MOST_OUTLIER_SHARE * len(y), _FEWEST_OUTLIERS_ALLOWED, _MOST_OUTLIERS))
    # Where most targets have one and the same value, the few others are the signal.
    if len(y) <= 2 * most or np.median(squares) == 0:
        return np.arange(0)
    order = np.argsort(-squares, kind="stable")
    ranked = squares[order]
    rest = np.cumsum(ranked[::-1])[::-1]  # This is the sum of each square and all smaller ones.
    is_gap = ranked[:most] > np.maximum(_OUTLIER_TO_REST * rest[1:], 4 * ranked[1:])[:most]
    count = np.flatnonzero(is_gap).max(initial=-1) + 1
    return np.sort(order[: count if ranked[:count].sum() > _OUTLIER_VARIANCE * rest[0] else 0])


def least_positive(y: Array) -> float:
    return float(y[y > 0].min(initial=y.max() or 1))


def floor_of(y: Array) -> float:
    """Return the least prediction allowed, which is positive if no target is negative."""
    return _FLOOR * least_positive(y) if y.min() >= 0 else -np.inf


@dataclass(frozen=True)
class TargetTransform:
    """How one of our models sees a regression target, and how far its predictions may go."""

    scale: TargetScale
    may_have_trend: bool  # Under `time`, later targets may well lie beyond all earlier ones.
    clips_outliers: bool

    def training_bounds(self, y: Array) -> Bounds | None:
        """Return the range to which the training targets are clipped, if they are."""
        if not (self.clips_outliers and len(outliers := _outliers(y))):
            return None
        ordinary = np.delete(y, outliers)
        return float(ordinary.min()), float(ordinary.max())

    def prediction_bounds(self, y: Array) -> Bounds:
        """Return the range to which predictions are clipped.

        One extreme feature value sends a linear model far astray, and one with a log link further.
        """
        low, high = float(y.min()), float(y.max())
        is_linear = self.scale == TargetScale.STANDARD
        if self.may_have_trend:
            return floor_of(y), np.inf if is_linear else high + (high - low)
        margin = (_EXTRAPOLATION if is_linear else _EXPONENTIAL_EXTRAPOLATION) * (high - low)
        return max(low - margin, floor_of(y)), high + margin

    def transformer(self, y: Array) -> Pipeline:
        """Return an unfitted transformer from the target's own units to the model's, and back."""
        bounds = self.training_bounds(y)
        clip_targets = None if bounds is None else methodcaller("clip", *bounds)
        pairs: list[tuple[Any, Any]] = [
            (clip_targets, methodcaller("clip", *self.prediction_bounds(y)))
        ]
        if self.scale == TargetScale.LOG:
            unit = least_positive(y)
            pairs.append((partial(np.multiply, 1 / unit), partial(np.multiply, unit)))
            pairs.append((np.log1p, np.expm1))
        steps = [FunctionTransformer(*pair, check_inverse=False) for pair in pairs]
        if self.scale != TargetScale.OWN_UNITS:
            steps.append(StandardScaler(with_mean=self.scale != TargetScale.RESCALED))
        # A log link can overflow, and the scaler would refuse an infinite prediction.
        steps.append(FunctionTransformer(None, np.nan_to_num, check_inverse=False))
        return make_pipeline(*steps)
