"""A quantity to predict: what its values call for, and the scale on which a model fits it."""

import inspect
import re
from enum import Enum, auto
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils import get_tags

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Dataset

_LOSS_PARAMETERS = ("objective", "loss", "loss_function", "criterion")
_LOSS_OF_AMOUNTS = re.compile("(?i)poisson|gamma|tweedie|logerror|mape")
_FLOOR = 0.001  # of the least positive value. A deviance is undefined for a prediction of 0
_MOST_RULING_ROWS, _MOST_RULING_SHARE = 10, 0.01
_RULED_VARIANCE = 0.9


class TargetScale(Enum):
    STANDARD = auto()
    LOG = auto()  # and then standardised
    RESCALED = auto()  # by its standard deviation, with 0 staying 0
    OWN_UNITS = auto()


def needs_own_units(class_path: str, arguments: Params) -> bool:
    """True for a model of counts or amounts, which a standardised target would break."""
    if any(_LOSS_OF_AMOUNTS.search(str(arguments.get(name))) for name in _LOSS_PARAMETERS):
        return True
    kind = import_object(class_path)
    if not (isinstance(kind, type) and issubclass(kind, BaseEstimator)):
        return False
    known = inspect.signature(kind).parameters
    model = kind(**{name: value for name, value in arguments.items() if name in known})
    return bool(get_tags(model).target_tags.positive_only)


def is_skewed(table: Dataset) -> bool:
    """True for counts, for amounts with zeros, and for prices with a long tail."""
    y = table.y[: table.training_rows]
    if table.labels or y.min() < 0:
        return False
    return bool(y.min() == 0 or np.mean((y - y.mean()) ** 3) > y.std() ** 3)


def ruling_rows(table: Dataset) -> Array:
    """The few training rows that hold nearly all of a quantity's variance, if there are such."""
    y = table.y[: table.training_rows]
    if table.labels:
        return np.arange(0)
    squares = (y - np.median(y)) ** 2
    most = min(_MOST_RULING_ROWS, max(int(_MOST_RULING_SHARE * len(y)), 1))
    largest = np.argpartition(-squares, most)[:most]
    ruling = np.sort(largest[squares[largest] > np.delete(squares, largest).sum()])
    # Where most values are one and the same, the few others are the signal.
    do_rule = squares[ruling].sum() > _RULED_VARIANCE * squares.sum() and np.median(squares) > 0
    return ruling if do_rule else ruling[:0]


def least_positive(y: Array) -> float:
    return float(y[y > 0].min(initial=y.max() or 1))


def floor_of(y: Array) -> float:
    """No prediction lies below it. A target that was never negative is never predicted so."""
    return _FLOOR * least_positive(y) if y.min() >= 0 else -np.inf


def target_transformer(scale: TargetScale, y: Array) -> Pipeline:
    """Unfitted. From the target's own units to the model's, and back."""
    pairs: list[tuple[Any, Any]] = [(None, partial(np.maximum, floor_of(y)))]
    if scale == TargetScale.LOG:
        unit = least_positive(y)
        pairs += [
            (partial(np.multiply, 1 / unit), partial(np.multiply, unit)),
            (np.log1p, np.expm1),
        ]
    steps = [FunctionTransformer(*pair, check_inverse=False) for pair in pairs]
    scaler = StandardScaler(with_mean=scale != TargetScale.RESCALED)
    return make_pipeline(*steps, *[scaler] * (scale != TargetScale.OWN_UNITS))
