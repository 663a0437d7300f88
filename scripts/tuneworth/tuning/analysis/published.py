"""This module compares a run's Tables 2 and 3 with those published in Sipper (2022)."""

import math
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.store.files import read_tsv
from tuneworth.tuning.analysis.improvement import (
    STATISTICS,
    hp_scores,
    hp_scores_of,
    summarise_improvement,
)
from tuneworth.tuning.analysis.influence import statistics_without_each_family

KEYS = ["task", "algorithm", "metric"]
AGREEMENT_COLUMNS = [
    "task", "statistic", "metric", "algorithms", "spearman", "influential_family",
    "spearman_without_it",
]  # fmt: skip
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
    family_counts = _resampled_counts(n_families, seed)
    # A resample's median is a weighted median, where a row's weight is its family's count.
    cumulative = family_counts[:, family_codes].cumsum(axis=1)
    half = cumulative[:, -1:] / 2
    values = ordered["improvement_pct"].to_numpy()
    lower_middle = values[(cumulative >= half).argmax(axis=1)]
    upper_middle = values[(cumulative > half).argmax(axis=1)]
    medians = (lower_middle + upper_middle) / 2
    low, high = np.quantile(medians, [(1 - confidence) / 2, (1 + confidence) / 2])
    return float(low), float(high)


@cache
def _resampled_counts(n_families: int, seed: int) -> NDArray[np.int64]:
    """Return how often each family is drawn, with a row for each bootstrap resample."""
    rng = np.random.default_rng(seed)
    return rng.multinomial(n_families, [1 / n_families] * n_families, N_RESAMPLES)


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


def rank_agreement(
    replicates: pd.DataFrame, table2: pd.DataFrame, families: Mapping[str, str]
) -> pd.DataFrame:
    """Return the rank correlations between this run's orders of algorithms and the paper's.

    `table2` is the result of `compare_table2` on these replicates. Each correlation is also given
    without the family that changes it the most, if there are enough families.
    """
    rows = [
        (task, *row)
        for task, of_task in table2.groupby("task")
        for row in _task_agreement(replicates.merge(of_task[KEYS]), of_task, families)
    ]
    return pd.DataFrame(rows, columns=AGREEMENT_COLUMNS)


def _task_agreement(
    replicates: pd.DataFrame, table2: pd.DataFrame, families: Mapping[str, str]
) -> Iterator[tuple[Any, ...]]:
    """Yield the rows of `rank_agreement` for one task, without the task's name."""
    wide = table2.pivot(index="algorithm", columns="metric")
    ours = _with_hp_score(wide[STATISTICS])
    theirs = _with_hp_score(
        pd.concat({name: wide[f"published_{name}"] for name in STATISTICS}, axis=1)
    )
    without: dict[str, pd.DataFrame] = {}
    if replicates["dataset"].map(families).nunique() >= MIN_FAMILIES:
        tables = statistics_without_each_family(replicates, families)
        without = {family: _with_hp_score(table) for family, table in tables}
    columns = [
        (name, metric) for metric in table2["metric"].unique() for name in ("median", "mean")
    ]
    for column in [*columns, ("hp_score", "")]:
        rho = rank_correlation(ours[column], theirs[column])
        others = {
            family: rank_correlation(table[column], theirs[column])
            for family, table in without.items()
        }
        changes = (pd.Series(others, dtype=float) - rho).abs().dropna()
        family = changes.idxmax() if len(changes) else ""
        yield *column, ours[column].count(), rho, family, others.get(family, math.nan)


def _with_hp_score(statistics: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([statistics, hp_scores_of(statistics).to_frame(("hp_score", ""))], axis=1)


def rank_correlation(ours: pd.Series, theirs: pd.Series) -> float:
    """Return Spearman's correlation between two values of each algorithm.

    The result is NaN if there are fewer than three algorithms, or if either value is constant.
    """
    pair = pd.concat([ours, theirs], axis=1).dropna()
    return float(pair.corr("spearman").iloc[0, 1]) if len(pair) >= 3 else math.nan
