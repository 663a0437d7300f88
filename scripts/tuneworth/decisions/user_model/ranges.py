"""Our ranges for the user's model follow the data, and grow where the best value is at a bound."""

import math
from typing import Any

from tuneworth.core.struct import Params
from tuneworth.decisions.settings import Learner
from tuneworth.search.bounds import position_in
from tuneworth.search.settings import DeclaredDimension, DeclaredRange

_NEAR_BOUND = 0.1  # A value is at a bound if it is within this share of the range from it.
_GROWTH, _INTEGER_GROWTH = 10, 2  # A range is extended to the best value times this.
_MOST_GROWTH = 1000  # A parameter that has no limits below may go this many times further.
_LIMITS = {
    "learning_rate": (0.003, 1.0),
    "learning_rate_init": (1e-5, 0.3),
    "max_features": (0.01, 1.0),
    **dict.fromkeys(["n_estimators", "max_iter", "iterations"], (10, 3000)),
    **dict.fromkeys(["num_leaves", "max_leaf_nodes"], (2, 1000)),
    "max_depth": (1, 60),
}
_ROW_COUNTS = ("min_child_samples", "min_samples_leaf", "n_neighbors")


def _with_ends(dimension: DeclaredRange, low: float, high: float) -> DeclaredRange:
    if dimension.integers:
        return dimension.but(integers=[math.floor(low), math.ceil(high)])
    return dimension.but(floats=[low, high])


def scaled(dimension: DeclaredDimension, factor: float) -> DeclaredDimension:
    if isinstance(dimension, list) or factor == 1:
        return dimension
    low, high = dimension.ends
    return _with_ends(dimension, low * factor, high * factor)


def with_own_value(dimension: DeclaredDimension, own: Any) -> DeclaredDimension:
    """Widen a dimension to hold the user's own value, so that the search can stay near it."""
    if isinstance(dimension, list):
        return dimension if own in dimension else [*dimension, own]
    low, high = dimension.ends
    is_number = type(own) in ((int,) if dimension.integers else (int, float))
    if not is_number or not 0 < own < math.inf:
        return dimension
    if high == 1 and own > 1:  # We search a share, and the user gave a count.
        return dimension
    return _with_ends(dimension, min(low, own), max(high, own))


def range_limits(name: str, dimension: DeclaredDimension, rows: int) -> tuple[float, float] | None:
    """Return how far one of our ranges may grow. Only logarithmic ones do."""
    if isinstance(dimension, list) or not dimension.log:
        return None
    low, high = dimension.ends
    least, most = _LIMITS.get(name, (low / _MOST_GROWTH, high * _MOST_GROWTH))
    if name in _ROW_COUNTS:
        least, most = 1, rows // 4
    return min(low, least), max(high, most)


def grown_space(baseline: Learner, best: Params) -> dict[str, DeclaredDimension]:
    """Return the space with each of our ranges extended where the best value is near its bound."""
    space = dict(baseline.space)
    for name, (least, most) in baseline.user_model.range_limits.items():
        dimension, value = space[name], best.get(name)
        if isinstance(dimension, list) or not isinstance(value, int | float) or value <= 0:
            continue
        (low, high), position = dimension.ends, position_in(value, dimension)
        growth = _INTEGER_GROWTH if dimension.integers else _GROWTH
        if position < _NEAR_BOUND:
            low = max(min(low, value / growth), least)
        if position > 1 - _NEAR_BOUND:
            high = min(max(high, value * growth), most)
        space[name] = _with_ends(dimension, low, high)
    return space
