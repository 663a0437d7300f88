"""These functions recognise numbers that are codes, such as 007, and so must stay text."""

import numpy as np
import pandas as pd

from tuneworth.data.column_types.cells import (
    EXACT_BELOW,
)
from tuneworth.data.dataset import Array

ZERO_PADDED = r"0\d"


def are_codes(cells: pd.Series, values: Array) -> bool:
    """Return whether cells would lose information as floats, as 007 does, or 1.10 beside 1.1.

    1 and 1.0 count as the same, since programs write either.
    """
    if cells.dtype != "str":
        return cells.dtype.kind in "iu" and exceed_float_precision(values)
    present = ~np.isnan(values)
    spelled = cells[present].drop_duplicates().str.replace(r"[.,]0*$", "", regex=True)
    if spelled.str.match(ZERO_PADDED).any() or (
        exceed_float_precision(values) and spelled.str.isdigit().all()
    ):
        return True
    return bool(spelled.nunique() > len(np.unique(values[present])))


def exceed_float_precision(values: Array) -> bool:
    """Return whether any value is too large for a float to hold every integer."""
    return bool((np.abs(values) >= EXACT_BELOW).any())
