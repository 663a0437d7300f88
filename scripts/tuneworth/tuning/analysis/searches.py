"""This module compares search methods by their test gains, on equal spaces, splits and budgets."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from tuneworth.stats.gains import family_means
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.ranks import Ranking, rank_methods

MEASURES = ["gain", "trials", "tuned_plain_seconds"]


@dataclass(frozen=True)
class SearchComparison:
    """A SearchComparison holds the ranking of the search methods, and their mean results."""

    ranking: Ranking
    unit: str  # The tests treat these as independent samples: `families` or `algorithms`.
    means: pd.DataFrame  # This has a row for each search, and a column for each of MEASURES.


def compare_searches(
    replicates: pd.DataFrame,
    searches: Sequence[str],
    families: Mapping[str, str],
    confidence: float,
) -> SearchComparison | None:
    """Compare the searches on one metric's rows, using the splits that every search finished.

    The tests treat families of datasets as independent samples. With too few families they use the
    algorithms instead, and the result then holds only for these datasets. The result is None if
    there is only one search, or no split that all searches finished.
    """
    scored = replicates.dropna(subset="gain")
    keys = ["algorithm", "dataset", "replicate"]
    scored = scored[scored.groupby(keys)["search"].transform("size") == len(searches)]
    if scored.empty or len(searches) < 2:
        return None
    wide = scored.pivot(index=keys, columns="search", values=MEASURES)
    means = wide.groupby(["algorithm", "dataset"]).mean()
    unit = "families"
    blocks = family_means(means.groupby("dataset").mean(), families)
    if len(blocks) < MIN_FAMILIES:
        unit = "algorithms"
        blocks = means.groupby("algorithm").mean()
    ranking = rank_methods(blocks["gain"], 1 - confidence)
    return SearchComparison(ranking, unit, blocks.mean().unstack(level=0))
