"""Tell whether a parameter's best value lies at a bound of its range, which could be moved."""

import math
from typing import Any

from tuneworth.core.struct import Struct
from tuneworth.core.wording import listed
from tuneworth.search.settings import DeclaredDimension, DeclaredRange

_AT_BOUND = 0.05  # A value is at a bound if it lies within this share of the range from it.
_FEWEST_CHOICES = 3  # Of two choices, one or the other is always at a bound.


class ValueAtBound(Struct):
    """A parameter whose best value lies at an end of the range that the user gave."""

    name: str
    value: float
    low: float
    high: float


def position_in(value: float, dimension: DeclaredRange) -> float:
    """Return where a value lies in a range, from 0 at its lower end to 1 at its upper end."""
    scale = math.log if dimension.log else float
    low, high = map(scale, dimension.ends)
    return (scale(value) - low) / (high - low) if high > low else 0.5


def values_at_bounds(
    space: dict[str, DeclaredDimension], best: dict[str, Any]
) -> list[ValueAtBound]:
    """Return the best values at a bound, unless that is a natural one, such as a share of 1."""
    found = []
    for name, value in best.items():
        dimension = _as_range(space[name])
        if dimension is None or type(value) not in (int, float):
            continue
        (low, high), position = dimension.ends, position_in(value, dimension)
        margin = 0 if isinstance(space[name], list) else _AT_BOUND
        is_share = not (dimension.integers or dimension.log) and low >= 0 and high == 1
        is_low = position <= margin and low not in ((-1, 0, 1) if dimension.integers else (0,))
        if is_low or (position >= 1 - margin and not is_share):
            found.append(ValueAtBound(name=name, value=value, low=low, high=high))
    return found


def _as_range(dimension: DeclaredDimension) -> DeclaredRange | None:
    """Return a range as it is, and a list of several numbers as the range that it spans."""
    if not isinstance(dimension, list):
        return dimension
    if len(dimension) < _FEWEST_CHOICES or any(
        type(value) not in (int, float) for value in dimension
    ):
        return None
    key = "int" if all(type(value) is int for value in dimension) else "float"
    # Values far below 1 are of a penalty or a rate, and not of a share.
    is_log = 0 < 100 * min(dimension) <= max(dimension)
    return DeclaredRange.model_validate({key: [min(dimension), max(dimension)], "log": is_log})


def is_logarithmic(low: float, median: float, high: float) -> bool:
    """Return whether values with this median are spread more evenly on a log scale."""
    return low > 0 and abs(median - math.sqrt(low * high)) < abs(median - (low + high) / 2)


def describe_bounds(at_bounds: list[ValueAtBound]) -> str:
    """Return the sentences that report these values, which are none if there are no such values."""
    if not at_bounds:
        return ""
    values = listed(
        f"{found.name}={found.value:g} (your range is {found.low:g} to {found.high:g})"
        for found in at_bounds
    )
    return (
        f"The best configuration lies at a bound of your space, with {values}. A wider range may "
        "gain more."
    )
