"""This module reads the value that a formatted cell states, so that a column sorts by value.

A cell may hold a number, a percentage, a duration, a size, a bound such as “over 99%”, a count out
of a total, or an interval. Any other cell is text.
"""

import re
from collections.abc import Sequence

# A bound sorts just before or just after the number that it names.
_QUALIFIERS = {
    **dict.fromkeys(["<", "under", "less than"], -1),
    **dict.fromkeys(["≤", "at most", "up to", "about", "at least", "≥"], 0),
    **dict.fromkeys([">", "over", "more than"], 1),
}
# These factors convert a percentage to a fraction, a duration to seconds, and a size to bytes.
_UNITS = {
    "%": 0.01,
    "ms": 0.001,
    **dict.fromkeys(["min", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hour", "hours"], 3600),
    **dict.fromkeys(["day", "days"], 86400),
    **dict.fromkeys(["kB", "KB"], 1e3),
    "MB": 1e6,
    "GB": 1e9,
}
NUMBER = re.compile(r"[+−-]?[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?")
_CLOCK_TIME = re.compile(r"([0-9]+):([0-9]{2}):([0-9]{2}(?:\.[0-9]+)?)")
_QUANTITY = re.compile(
    rf"(?:(?P<qualifier>{'|'.join(_QUALIFIERS)}) ?)?(?P<number>{NUMBER.pattern})"
    rf"(?: ?(?P<unit>{'|'.join(_UNITS)})| of (?P<total>{NUMBER.pattern}))?(?=$|[ ,–])"
)


def cell_value(cell: str) -> tuple[float, ...] | None:
    """Return the key by which a cell sorts, or None if the cell does not start with a value.

    The first value decides. Later numbers, such as the upper end of an interval, break ties.
    """
    if clock_time := _CLOCK_TIME.match(cell):
        hours, minutes, seconds = map(float, clock_time.groups())
        return (3600 * hours + 60 * minutes + seconds, 0)
    if not (quantity := _QUANTITY.match(cell)):
        return None
    value = _as_float(quantity["number"]) * _UNITS.get(quantity["unit"], 1)
    if quantity["total"]:
        value /= _as_float(quantity["total"]) or 1
    later_numbers = map(_as_float, NUMBER.findall(cell, quantity.end()))
    return (value, _QUALIFIERS.get(quantity["qualifier"], 0), *later_numbers)


def value_ranks(column: Sequence[str]) -> list[int | None]:
    """Return the rank of each cell's value within its column, and None for a cell without one."""
    values = list(map(cell_value, column))
    ranks = {value: rank for rank, value in enumerate(sorted(set(filter(None, values))))}
    return [ranks[value] if value else None for value in values]


def _as_float(number: str) -> float:
    return float(number.replace("−", "-").replace(",", ""))
