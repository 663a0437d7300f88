"""Numbers and lists as they read in a sentence or a cell."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

MISSING = "–"
_MORE_DIGITS = 6


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, Real) and not math.isfinite(value))


def number(value: Any, digits: int = 3, signed: bool = False) -> str:
    """A dash when it is missing, and never a negative zero."""
    if is_missing(value):
        return MISSING
    if round(value, digits) == 0:
        return f"{0:.{digits}f}"
    form = ".1e" if abs(value) >= 1e6 and digits else f",.{digits}f"
    return format(value, f"{'+' if signed else ''}{form}").replace("-", "−")


def signed(value: float) -> str:
    return number(value, 3, signed=True)


def interval(low: float, high: float, digits: int = 3) -> str:
    if math.isnan(low):
        return MISSING
    return f"{number(low, digits, signed=True)} to {number(high, digits, signed=True)}"


def digits_to_show(values: Iterable[float], usual: int) -> int:
    """More than usual where all the values would print as 0, though they are not."""
    largest = max((abs(value) for value in values if not is_missing(value)), default=0)
    return next((n for n in range(usual, usual + _MORE_DIGITS) if round(largest, n)), usual)


def with_interval(gain: float, low: float, high: float, digits: int = 3) -> str:
    """Such as “+0.012 (−0.003 to +0.027)”."""
    digits = digits_to_show((gain, low, high), digits)
    ends = "no interval" if math.isnan(low) else interval(low, high, digits)
    return f"{number(gain, digits, signed=True)} ({ends})"


def percent(share: float) -> str:
    return MISSING if math.isnan(share) else f"{number(100 * share, 0)}%"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value)


def seconds(value: float) -> str:
    """For a column of seconds."""
    return number(value, 2 if value < 10 else 0)


def duration(total: float) -> str:
    if math.isnan(total):
        return "an unknown time"
    if total < 0.1:
        return "under 0.1 s"
    for size, unit in ((3600, "hours"), (60, "minutes")):
        if total >= 2 * size:
            return f"{total / size:,.0f} {unit}"
    return f"{number(total, 1 if total < 10 else 0)} s"


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f} {noun if round(count) == 1 else plural or noun + 's'}"


def listed(names: Iterable[str], most: int = 6) -> str:
    items = list(names)
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} others"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
