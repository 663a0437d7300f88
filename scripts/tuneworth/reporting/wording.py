"""Numbers and lists as they read in a sentence or a cell."""

import json
import math
from collections.abc import Iterable
from typing import Any

from tuneworth import catalog
from tuneworth.analysis.gains import is_relative
from tuneworth.core.spaces import Choice, Dimension
from tuneworth.reporting.tables import MISSING, number


def label(metric: str) -> str:
    return str(catalog.entries("metrics")[metric]["label"])


def in_sentence(metric: str) -> str:
    text = label(metric)
    return text.lower() if text[1].islower() else text


def gain_unit(metric: str) -> str:
    if not is_relative(metric):
        return f"gain in {in_sentence(metric)}"
    return f"relative fall in {in_sentence(metric).removeprefix('1 − ')}"


def signed(value: float) -> str:
    return number(value, 3, signed=True)


def interval(low: float, high: float, digits: int = 3) -> str:
    if math.isnan(low):
        return MISSING
    return f"{number(low, digits, signed=True)} to {number(high, digits, signed=True)}"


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


def setting(value: Any) -> str:
    """A parameter's value, as a config would spell it."""
    if isinstance(value, float):
        rounded = float(f"{value:.3g}")
        return repr(rounded)
    return value if isinstance(value, str) else json.dumps(value)


def values_of(dimension: Dimension) -> str:
    if isinstance(dimension, Choice):
        return ", ".join(map(setting, dimension.values))
    kinds = ["integer"] * dimension.integer + ["log scale"] * dimension.log
    return f"{dimension.low} to {dimension.high}" + (f" ({', '.join(kinds)})" if kinds else "")
