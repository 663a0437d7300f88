"""Which columns hold sentences, whose words may tell of the target."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.summary import Column

_FEWEST_WORDS = 3  # on average. Two are often a name
_SAMPLE = 500


def is_free_text(cells: pd.Series) -> bool:
    """True for clean cells that are sentences, and too seldom the same to be a category."""
    distinct = cells.dropna().unique()
    return 2 * len(distinct) > cells.count() and _are_sentences(distinct)


def text_columns(columns: list[Column]) -> list[Column]:
    """Free text, and categories whose many levels are sentences."""
    return [one for one in columns if one.kind == "text" or _are_sentences(one.levels)]


def _are_sentences(distinct: Sequence[Any]) -> bool:
    if len(distinct) <= MAX_LEVELS:
        return False
    sample = distinct[:: len(distinct) // _SAMPLE + 1]
    return bool(np.mean([len(str(text).split()) for text in sample]) >= _FEWEST_WORDS)
