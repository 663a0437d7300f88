"""This module finds sentinel values: numbers such as -999 that stand for a missing value."""

import re

import numpy as np

from tuneworth.data.dataset import Array

_NINES = re.compile(r"-?99+(\.9+)?")
_FEW_VALUES = 10


def find_sentinels(values: Array) -> list[float]:
    """Return the minimum, the maximum or both, if they lie far from the other values.

    A value made of nines, such as 999, counts even if it occurs only once. Any other value must
    occur repeatedly and lie further away, since the real maximum of a skewed column may well be
    twice the next value.
    """
    if not len(present := values[~np.isnan(values)]):
        return []
    extremes = sorted({float(present.min()), float(present.max())})
    nines = [extreme for extreme in extremes if _NINES.fullmatch(f"{extreme:.7g}")]
    return [extreme for extreme in extremes if _is_sentinel(extreme, present, nines)]


def _is_sentinel(extreme: float, present: Array, nines: list[float]) -> bool:
    if extreme == 0 and np.mean(present == 0) > 0.5:  # The column is sparse, as word counts are.
        return False
    others = present[~np.isin(present, [extreme, *nines])]
    if not len(others) or (low := others.min()) == (high := others.max()):
        return False
    distance = max(low - extreme, extreme - high) / (high - low)
    is_only_negative = extreme <= -99 and low >= 0
    if extreme in nines:
        return bool(distance > 1 or is_only_negative)
    recurs = np.count_nonzero(present == extreme) >= max(3, 0.01 * len(present))
    is_far = distance > 2 or is_only_negative
    return bool(is_far and recurs and len(np.unique(others)) >= _FEW_VALUES)
