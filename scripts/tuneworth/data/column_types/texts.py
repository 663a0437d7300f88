"""Which columns hold sentences, whose words may tell of the target."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.summary import Column

_FEWEST_WORDS = 3  # on average. Two are often a name
_SAMPLE = 500

# These scripts put no spaces between words. Each is a range for a regular expression.
_HAN = r"\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = r"\u3040-\u30ff\uff66-\uff9f"
_SOUTHEAST_ASIAN = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_CHARACTERS_PER_WORD = {_HAN: 2, _KANA: 3, _SOUTHEAST_ASIAN: 6}
# A token is a word or, in those scripts, one letter with the vowel and tone marks that follow it.
TOKEN_PATTERN = rf"[^\W{_HAN}{_KANA}{_SOUTHEAST_ASIAN}]+|\w(?:(?!\w)[{_SOUTHEAST_ASIAN}])*"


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
    return bool(np.mean([_count_words(str(text)) for text in sample]) >= _FEWEST_WORDS)


def _count_words(text: str) -> float:
    """Count the words between spaces, or estimate them where the script has no spaces."""
    unspaced = sum(
        len(re.findall(f"[{script}]", text)) / length
        for script, length in _CHARACTERS_PER_WORD.items()
    )
    return max(len(text.split()), unspaced)
