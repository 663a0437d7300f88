"""This module compares a run's Tables 2 and 3 with those published in Sipper (2022)."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.store.files import read_tsv
from tuneworth.tuning.analysis.improvement import STATISTICS, hp_scores, summarise_improvement

KEYS = ["task", "algorithm", "metric"]
N_RESAMPLES = 1000
# The paper rounds its medians to one decimal, so each may be off by this much.
PRINTED_PRECISION = 0.05


def published_table2() -> pd.DataFrame:
    table = pd.DataFrame(read_tsv(Path(__file__).with_name("sipper_table2.tsv")))
    table = table.astype(dict.fromkeys(STATISTICS, float) | {"reps": int})
    # The paper says F1, and its author's code computes the macro average.
    return table.replace({"metric": {"f1": "f1_macro"}})


def compare_table2(
    replicates: pd.DataFrame, families: Mapping[str, str], confidence: float, seed: int
) -> pd.DataFrame:
    """Return this run's statistics beside the paper's, for the rows of Table 2 that both have.

    `low` and `high` are an interval for this run's median, and `agrees` says whether the published
    median lies within it.
    """
    scored = replicates.dropna(subset="improvement_pct")
    published = published_table2().set_index(KEYS).add_prefix("published_").reset_index()
    both = summarise_improvement(scored).merge(published, on=KEYS)
    groups = scored.groupby(KEYS)
    intervals = [
        median_interval(groups.get_group(key), families, confidence, seed)
        for key in both[KEYS].itertuples(index=False, name=None)
    ]
    both = both.assign(low=[low for low, _ in intervals], high=[high for _, high in intervals])
    return both.assign(agrees=_is_within(both["published_median"], both))


def _is_within(medians: pd.Series | float, table2: pd.DataFrame) -> pd.Series:
    """Return whether each median lies in its row's interval, or NA if the row has no interval."""
    low = table2["low"] - PRINTED_PRECISION
    high = table2["high"] + PRINTED_PRECISION
    return ((low <= medians) & (medians <= high)).astype("boolean").mask(low.isna())


class MedianAgreement(NamedTuple):
    """A MedianAgreement counts the published medians that lie within this run's intervals."""

    published: str  # This says which medians are counted: `all`, `not zero` or `zero`.
    medians: int
    within: int
    # This many would lie within the intervals if every published median were 0. Only a higher count
    # in `within` is evidence of agreement.
    within_if_no_gain: int


def count_agreement(table2: pd.DataFrame) -> list[MedianAgreement]:
    """Count the agreement among all published medians, those that are not 0, and those that are.

    They are counted apart because wide intervals and many medians of 0 would otherwise make any
    result look like a reproduction.
    """
    with_interval = table2.dropna(subset="agrees")
    is_zero = with_interval["published_median"] == 0
    subsets = {
        "all": with_interval,
        "not zero": with_interval[~is_zero],
        "zero": with_interval[is_zero],
    }
    return [
        MedianAgreement(name, len(rows), int(rows["agrees"].sum()), int(_is_within(0, rows).sum()))
        for name, rows in subsets.items()
    ]


def median_interval(
    rows: pd.DataFrame, families: Mapping[str, str], confidence: float, seed: int
) -> tuple[float, float]:
    """Return a percentile bootstrap interval for the median improvement over all rows.

    The bootstrap resamples whole families of datasets. Both ends are NaN with too few families.
    """
    ordered = rows.sort_values("improvement_pct")
    family_codes, family_names = pd.factorize(ordered["dataset"].map(families), sort=True)
    n_families = len(family_names)
    if n_families < MIN_FAMILIES:
        return math.nan, math.nan
    rng = np.random.default_rng(seed)
    family_counts = rng.multinomial(n_families, [1 / n_families] * n_families, N_RESAMPLES)
    # A resample's median is a weighted median, where a row's weight is its family's count.
    cumulative = family_counts[:, family_codes].cumsum(axis=1)
    half = cumulative[:, -1:] / 2
    values = ordered["improvement_pct"].to_numpy()
    lower_middle = values[(cumulative >= half).argmax(axis=1)]
    upper_middle = values[(cumulative > half).argmax(axis=1)]
    medians = (lower_middle + upper_middle) / 2
    low, high = np.quantile(medians, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def compare_table3(table2: pd.DataFrame) -> pd.DataFrame:
    """Return this run's hp_scores beside the paper's, from the result of `compare_table2`.

    An hp_score depends on the other algorithms in the table. So the paper's scores are recomputed
    from just the algorithms and metrics of this run.
    """
    if table2.empty:
        return pd.DataFrame(columns=["task", "algorithm", "hp_score", "published_hp_score"])
    published_statistics = table2[KEYS].assign(
        **{name: table2[f"published_{name}"] for name in STATISTICS}
    )
    published = hp_scores(published_statistics).rename(columns={"hp_score": "published_hp_score"})
    return hp_scores(table2).merge(published, on=["task", "algorithm"])


def rank_correlation(rows: pd.DataFrame, column: str) -> float:
    """Return Spearman's correlation between a column and its published counterpart.

    The result is NaN if there are fewer than three rows, or if either column is constant.
    """
    pair = rows[[column, f"published_{column}"]].dropna()
    if len(pair) < 3 or pair.nunique().min() < 2:
        return math.nan
    return float(scipy.stats.spearmanr(pair.iloc[:, 0], pair.iloc[:, 1]).statistic)
