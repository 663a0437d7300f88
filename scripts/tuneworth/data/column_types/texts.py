"""This module recognises the columns that hold sentences, whose words can serve as features."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.summary import Column

_MIN_MEAN_WORDS = 3  # Two words are often just a name.
_SAMPLE_SIZE = 500

# These scripts put no spaces between words. Each is a range for a regular expression.
_HAN = r"\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_KANA = r"\u3040-\u30ff\uff66-\uff9f"
# This covers Thai, Lao, Burmese and Khmer.
_SOUTHEAST_ASIAN = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
_CHARACTERS_PER_WORD = {_HAN: 2, _KANA: 3, _SOUTHEAST_ASIAN: 6}
# A token is a word or, in those scripts, one letter with the vowel and tone marks that follow it.
TOKEN_PATTERN = rf"[^\W{_HAN}{_KANA}{_SOUTHEAST_ASIAN}]+|\w(?:(?!\w)[{_SOUTHEAST_ASIAN}])*"


def is_free_text(cells: pd.Series) -> bool:
    """Return whether clean cells are sentences that repeat too seldom to be categories."""
    distinct = cells.dropna().unique()
    return 2 * len(distinct) > cells.count() and _are_sentences(distinct)


def text_columns(columns: list[Column]) -> list[Column]:
    """Return the columns of free text, and the categories whose many levels are sentences."""
    return [column for column in columns if column.kind == "text" or _are_sentences(column.levels)]


def _are_sentences(distinct: Sequence[Any]) -> bool:
    if len(distinct) <= MAX_LEVELS:
        return False
    sample = distinct[:: len(distinct) // _SAMPLE_SIZE + 1]
    return bool(np.mean([_count_words(str(text)) for text in sample]) >= _MIN_MEAN_WORDS)


def _count_words(text: str) -> float:
    """Count the words between spaces, or estimate them where the script has no spaces."""
    unspaced = sum(
        len(re.findall(f"[{script}]", text)) / length
        for script, length in _CHARACTERS_PER_WORD.items()
    )
    return max(len(text.split()), unspaced)
