"""Which search: the same spaces, splits and budget, compared on the test gain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from tuneworth.stats.gains import family_means
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.ranks import Ranking, rank_methods

MEASURES = ["gain", "trials", "tuned_plain_seconds"]


@dataclass(frozen=True)
class SearchComparison:
    ranking: Ranking
    unit: str  # what the tests take to be independent: families, or algorithms
    means: pd.DataFrame  # MEASURES by search


def compare_searches(
    replicates: pd.DataFrame,
    searches: Sequence[str],
    families: Mapping[str, str],
    confidence: float,
) -> SearchComparison | None:
    """From the rows of one metric, on the splits that every search finished. None if none did.

    With too few families the blocks are algorithms, and the result holds for these datasets only.
    """
    scored = replicates.dropna(subset="gain")
    cell = ["algorithm", "dataset", "replicate"]
    scored = scored[scored.groupby(cell)["search"].transform("size") == len(searches)]
    if scored.empty or len(searches) < 2:
        return None
    wide = scored.pivot(index=cell, columns="search", values=MEASURES)
    cells = wide.groupby(["algorithm", "dataset"]).mean()
    blocks, unit = family_means(cells.groupby("dataset").mean(), families), "families"
    if len(blocks) < MIN_FAMILIES:
        blocks, unit = cells.groupby("algorithm").mean(), "algorithms"
    ranking = rank_methods(blocks["gain"], 1 - confidence)
    return SearchComparison(ranking, unit, blocks.mean().unstack(level=0))
