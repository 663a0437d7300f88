"""These functions format numbers and lists for sentences and table cells."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

MISSING = "–"
_MAX_EXTRA_DIGITS = 6


def is_missing(value: Any) -> bool:
    """Return whether a value is None, NaN or infinite."""
    return value is None or (isinstance(value, Real) and not math.isfinite(value))


def number(value: Any, digits: int = 3, signed: bool = False) -> str:
    """Format a number with `digits` decimals. A missing value becomes a dash, and −0 becomes 0."""
    if is_missing(value):
        return MISSING
    if round(value, digits) == 0:
        return f"{0:.{digits}f}"
    format_spec = ".1e" if abs(value) >= 1e6 and digits else f",.{digits}f"
    return format(value, f"{'+' if signed else ''}{format_spec}").replace("-", "−")


def signed(value: float) -> str:
    """Format a number with its sign and three decimals."""
    return number(value, 3, signed=True)


def interval(low: float, high: float, digits: int = 3) -> str:
    """Format an interval, as in “−0.003 to +0.027”."""
    if math.isnan(low):
        return MISSING
    return f"{number(low, digits, signed=True)} to {number(high, digits, signed=True)}"


def digits_to_show(values: Iterable[float], usual: int) -> int:
    """Return `usual` decimals, or more if all the values would otherwise print as zero."""
    largest = max((abs(value) for value in values if not is_missing(value)), default=0)
    for digits in range(usual, usual + _MAX_EXTRA_DIGITS):
        if round(largest, digits):
            return digits
    return usual


def with_interval(gain: float, low: float, high: float, digits: int = 3) -> str:
    """Format a gain with its interval, as in “+0.012 (−0.003 to +0.027)”."""
    digits = digits_to_show((gain, low, high), digits)
    ends = "no interval" if math.isnan(low) else interval(low, high, digits)
    return f"{number(gain, digits, signed=True)} ({ends})"


def percent(share: float) -> str:
    """Format a fraction as a whole percentage."""
    return MISSING if math.isnan(share) else f"{number(100 * share, 0)}%"


def p_value(value: float) -> str:
    return "< 0.001" if value < 0.001 else number(value)


def seconds(value: float) -> str:
    """Format seconds for a table column, without a unit and with decimals only below 10."""
    return number(value, 2 if value < 10 else 0)


def duration(total: float) -> str:
    """Format a number of seconds for a sentence, in seconds, minutes or hours."""
    if math.isnan(total):
        return "an unknown time"
    if total < 0.1:
        return "under 0.1 s"
    for unit_seconds, unit in ((3600, "hours"), (60, "minutes")):
        if total >= 2 * unit_seconds:
            return f"{total / unit_seconds:,.0f} {unit}"
    return f"{number(total, 1 if total < 10 else 0)} s"


def counted(count: float, noun: str, plural: str = "") -> str:
    """Format a count with the singular or plural of its noun, as in “1 row” or “3 rows”."""
    if round(count) != 1:
        noun = plural or f"{noun}s"
    return f"{count:,.0f} {noun}"


def out_of(count: float, total: float, noun: str) -> str:
    """Format a count with its total, as in “33 of 72 trials”."""
    return f"{count:,.0f} of {counted(total, noun)}"


def listed(names: Iterable[str], most: int = 6) -> str:
    """Join names as in “a, b and c”. A long list has its first `most`, and counts the others."""
    items = list(names)
    if len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most} others"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def upper_first(text: str) -> str:
    """Capitalise the first letter of a text, and leave the others as they are."""
    return text[:1].upper() + text[1:]
