"""This module measures how far single datasets decide Tables 2 and 3 of Sipper (2022).

Percent improvement divides by the default score, so one default near zero can decide a mean, a
standard deviation, and with them an hp_score.
"""

import warnings
from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from tuneworth.stats.gains import family_means
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.ranks import DECIMALS
from tuneworth.tuning.analysis.improvement import (
    STATISTICS,
    hp_scores,
    hp_scores_of,
    summarise_improvement,
)

KEYS = ["task", "algorithm", "metric"]
MEAN_COLUMNS = [
    *KEYS, "mean", "median", "dataset", "default", "tuned", "mean_without_it", "median_without_it",
]  # fmt: skip
RANKING_COLUMNS = [
    "task", "algorithm", "mean_rank", "place", "best_place", "worst_place", "hp_place",
    "best_hp_place", "worst_hp_place",
]  # fmt: skip


def influence_on_means(replicates: pd.DataFrame) -> pd.DataFrame:
    """Return each row of Table 2 with and without the dataset that moves its mean the most.

    `default` and `tuned` are the scores on that dataset's most extreme split. A row of Table 2 that
    has only one dataset is left out.
    """
    rows = []
    for key, group in replicates.dropna(subset="improvement_pct").groupby(KEYS, sort=False):
        percents = group["improvement_pct"]
        by_dataset = percents.groupby(group["dataset"]).agg(["sum", "count"])
        if len(by_dataset) < 2:
            continue
        without = (percents.sum() - by_dataset["sum"]) / (len(group) - by_dataset["count"])
        dataset = (without - percents.mean()).abs().idxmax()
        is_own = group["dataset"] == dataset
        extreme = group.loc[percents[is_own].abs().idxmax()]
        others = percents[~is_own]
        rows.append(
            (
                *key,
                *(percents.mean(), percents.median()),
                *(dataset, extreme["default"], extreme["tuned"]),
                *(others.mean(), others.median()),
            )
        )
    return pd.DataFrame(rows, columns=MEAN_COLUMNS)


def statistics_without_each_family(
    replicates: pd.DataFrame, families: Mapping[str, str]
) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield each family's name, and one task's Table 2 without that family.

    The table has a row for each algorithm, and a column for each statistic and metric.
    """
    percents = replicates.pivot(
        index=["dataset", "replicate"], columns=["metric", "algorithm"], values="improvement_pct"
    )
    family_of_row = percents.index.get_level_values("dataset").map(families)
    for family in family_of_row.unique():
        values = percents.to_numpy()[family_of_row != family]
        # NumPy warns of a column that has too few values, whose statistic is then NaN.
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            statistics = (
                np.nanmedian(values, 0),
                np.nanmean(values, 0),
                np.nanstd(values, 0, ddof=1),
            )
        table = pd.DataFrame(dict(zip(STATISTICS, statistics, strict=True)), percents.columns)
        yield family, table.unstack("metric")


def compare_rankings(
    replicates: pd.DataFrame, metric: str, families: Mapping[str, str]
) -> pd.DataFrame:
    """Rank one task's algorithms by their gains and by hp_score, and test each ranking's stability.

    The first ranking is by the mean, over families, of the rank of an algorithm's gain in `metric`.
    Each place comes with the best and the worst that it takes when one family is left out. The
    result is empty with too few families or algorithms.
    """
    scored = replicates[replicates["metric"] == metric].dropna(subset="gain")
    gains = family_means(scored.pivot_table("gain", "dataset", "algorithm"), families).dropna()
    if len(gains) < MIN_FAMILIES or gains.shape[1] < 2:
        return pd.DataFrame(columns=RANKING_COLUMNS)
    ranks = gains.round(DECIMALS).rank(axis=1, ascending=False)
    places = (ranks.sum() - ranks).rank(axis=1, method="min")
    hp_places = pd.DataFrame(
        hp_scores_of(table) for _, table in statistics_without_each_family(replicates, families)
    ).rank(axis=1, ascending=False, method="min")
    scores = hp_scores(summarise_improvement(replicates)).set_index("algorithm")["hp_score"]
    columns = {
        "task": scored["task"].iloc[0],
        "mean_rank": ranks.mean(),
        "place": ranks.sum().rank(method="min"),
        "best_place": places.min(),
        "worst_place": places.max(),
        "hp_place": scores.rank(ascending=False, method="min"),
        "best_hp_place": hp_places.min(),
        "worst_hp_place": hp_places.max(),
    }
    table = pd.DataFrame(columns, gains.columns).sort_values("mean_rank", kind="stable")
    return table.reset_index()[RANKING_COLUMNS]


def largest_shifts(ranking: pd.DataFrame) -> tuple[int, int]:
    """Return the most places that leaving out a family moves an algorithm, in each ranking."""
    by_gain, by_hp_score = (
        ranking[[f"best_{place}", f"worst_{place}"]]
        .sub(ranking[place], axis=0)
        .abs()
        .max(axis=None)
        for place in ("place", "hp_place")
    )
    return int(by_gain), int(np.nan_to_num(by_hp_score))
