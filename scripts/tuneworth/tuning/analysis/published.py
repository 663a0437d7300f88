"""Our Tables 2 and 3 beside those of Sipper 2022."""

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
RESAMPLES = 1000
PRINTED_PRECISION = 0.05  # of the paper's medians


def published_table2() -> pd.DataFrame:
    table = pd.DataFrame(read_tsv(Path(__file__).with_name("sipper_table2.tsv")))
    table = table.astype(dict.fromkeys(STATISTICS, float) | {"reps": int})
    return table.replace({"metric": {"f1": "f1_macro"}})  # what the author's code computes


def compare_table2(
    replicates: pd.DataFrame, families: Mapping[str, str], confidence: float, seed: int
) -> pd.DataFrame:
    """Both sets of statistics where both exist, with an interval for our median."""
    scored = replicates.dropna(subset="improvement_pct")
    published = published_table2().set_index(KEYS).add_prefix("published_").reset_index()
    both = summarise_improvement(scored).merge(published, on=KEYS)
    groups = scored.groupby(KEYS)
    ends = [
        median_interval(groups.get_group(key), families, confidence, seed)
        for key in both[KEYS].itertuples(index=False, name=None)
    ]
    both = both.assign(low=[low for low, _ in ends], high=[high for _, high in ends])
    return both.assign(agrees=_is_within(both["published_median"], both))


def _is_within(medians: pd.Series | float, table2: pd.DataFrame) -> pd.Series:
    """Of our intervals. Missing where there is none."""
    low, high = table2["low"] - PRINTED_PRECISION, table2["high"] + PRINTED_PRECISION
    return ((low <= medians) & (medians <= high)).astype("boolean").mask(low.isna())


class MedianAgreement(NamedTuple):
    """How many of some published medians lie within our intervals."""

    published: str  # which: `all`, `not zero` or `zero`
    medians: int
    within: int
    within_if_no_gain: int  # had the paper printed 0 for each. `within` must beat it to count


def count_agreement(table2: pd.DataFrame) -> list[MedianAgreement]:
    """Wide intervals and many medians of 0 would make any paper seem to reproduce."""
    judged = table2.dropna(subset="agrees")
    is_zero = judged["published_median"] == 0
    return [
        MedianAgreement(name, len(rows), int(rows["agrees"].sum()), int(_is_within(0, rows).sum()))
        for name, rows in {
            "all": judged,
            "not zero": judged[~is_zero],
            "zero": judged[is_zero],
        }.items()
    ]


def median_interval(
    rows: pd.DataFrame, families: Mapping[str, str], confidence: float, seed: int
) -> tuple[float, float]:
    """A percentile bootstrap of the pooled median, drawing whole families."""
    ordered = rows.sort_values("improvement_pct")
    codes, names = pd.factorize(ordered["dataset"].map(families), sort=True)
    count = len(names)
    if count < MIN_FAMILIES:
        return math.nan, math.nan
    draws = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
    passed = draws[:, codes].cumsum(axis=1)
    half, values = passed[:, -1:] / 2, ordered["improvement_pct"].to_numpy()
    medians = (values[(passed >= half).argmax(axis=1)] + values[(passed > half).argmax(axis=1)]) / 2
    low, high = np.quantile(medians, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


def compare_table3(both: pd.DataFrame) -> pd.DataFrame:
    """The hp_score depends on its pool, so both come from the same algorithms and metrics."""
    if both.empty:
        return pd.DataFrame(columns=["task", "algorithm", "hp_score", "published_hp_score"])
    theirs = both[KEYS].assign(**{name: both[f"published_{name}"] for name in STATISTICS})
    published = hp_scores(theirs).rename(columns={"hp_score": "published_hp_score"})
    return hp_scores(both).merge(published, on=["task", "algorithm"])


def rank_correlation(rows: pd.DataFrame, column: str) -> float:
    """Spearman's, of a column with its published twin. NaN unless three or more rows vary."""
    pair = rows[[column, f"published_{column}"]].dropna()
    if len(pair) < 3 or pair.nunique().min() < 2:
        return math.nan
    return float(scipy.stats.spearmanr(pair.iloc[:, 0], pair.iloc[:, 1]).statistic)
