"""This module merges categories that differ only in letter case."""

import pandas as pd

from tuneworth.data.column_types.cells import BOOLEAN_WORDS, quote_cells

# If one spelling has this share of a short code's rows, the other spellings are typos.
_DOMINANT_SHARE = 0.9
_MERGED = (
    "They get the commonest spelling. To keep them apart, list the column under `categorical`."
)
_KEPT_APART = "Codes so short are kept apart. To accept that, list the column under `categorical`."


def merge_letter_case(text: pd.Series, warnings: list[str]) -> pd.Series:
    """Give values that differ only in letter case their commonest spelling, and add a warning.

    Case often distinguishes short codes, such as the genotypes AA and Aa. Those are merged only if
    the other spellings are rare enough to be typos.
    """
    counts = text.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    folded = counts.index.str.casefold()
    if not folded.has_duplicates:
        return text
    merged: dict[str, str] = {}
    kept_apart, has_variants = [], folded.duplicated(keep=False)
    for word, variants in counts[has_variants].groupby(folded[has_variants]):
        is_dominant = variants.iloc[0] >= _DOMINANT_SHARE * variants.sum()
        are_typos = is_dominant and len(variants) < len(counts)
        if len(word) > 2 or word in BOOLEAN_WORDS or are_typos:
            merged |= dict.fromkeys(variants.index[1:], variants.index[0])
        else:
            kept_apart += list(variants.index)
    for spellings, outcome in ((merged, _MERGED), (kept_apart, _KEPT_APART)):
        if spellings:
            warnings.append(
                f"column {text.name!r} has values that differ from others only in letter "
                f"case: {quote_cells(text[text.isin(list(spellings))])}. {outcome}"
            )
    return text.map(merged).fillna(text).astype("str") if merged else text
