"""Numbers that stand for "unknown", such as -999."""

import re

import numpy as np

from tuneworth.data.dataset import Array

_NINES = re.compile(r"-?99+(\.9+)?")
_FEW_VALUES = 10


def find_sentinels(values: Array) -> list[float]:
    """The values at either end that stand apart from the others.

    Nines need not recur. Any other number must, and must be further away, since a skewed column
    may well end with a real value that is twice the next.
    """
    if not len(present := values[~np.isnan(values)]):
        return []
    ends = sorted({float(present.min()), float(present.max())})
    nines = [end for end in ends if _NINES.fullmatch(f"{end:.7g}")]
    return [end for end in ends if _stands_apart(end, present, nines)]


def _stands_apart(end: float, present: Array, nines: list[float]) -> bool:
    others = present[~np.isin(present, [end, *nines])]
    if not len(others) or (low := others.min()) == (high := others.max()):
        return False
    distance = max(low - end, end - high) / (high - low)
    is_only_negative = end <= -99 and low >= 0
    if end in nines:
        return bool(distance > 1 or is_only_negative)
    recurs = np.count_nonzero(present == end) >= max(3, 0.01 * len(present))
    is_far = distance > 2 or is_only_negative
    return bool(is_far and recurs and len(np.unique(others)) >= _FEW_VALUES)
