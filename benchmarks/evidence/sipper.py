"""This module sets the shipped study `paper` beside the published tables of Sipper (2022)."""

from functools import cache

import pandas as pd

from findings import CONFIDENCE, by_dataset
from tuneworth.evidence import load_scores, shipped
from tuneworth.stats.gains import with_gains
from tuneworth.tuning.analysis.influence import compare_rankings
from tuneworth.tuning.analysis.published import (
    KEYS,
    MedianAgreement,
    compare_table2,
    count_agreement,
    rank_agreement,
)


@cache
def scores() -> pd.DataFrame:
    columns = [*KEYS, "dataset", "replicate", "family", "default", "tuned", "baseline"]
    return with_gains(load_scores(shipped.PAPER)[[*columns, "improvement_pct"]])


@cache
def families() -> dict[str, str]:
    return by_dataset(scores(), "family")


@cache
def table2() -> pd.DataFrame:
    return _beside_published(scores())


@cache
def agreement() -> pd.DataFrame:
    return rank_agreement(scores(), table2(), families())


def nonzero_medians(table: pd.DataFrame) -> MedianAgreement:
    return count_agreement(table)[1]


@cache
def fewest_medians_within() -> int:
    """Return the fewest non-zero published medians that our intervals hold without one family."""
    nonzero = scores().merge(table2().loc[table2()["published_median"] != 0, KEYS])
    counts = []
    for family in nonzero["family"].unique():
        tasks = nonzero.loc[nonzero["family"] == family, "task"].unique()
        changed = nonzero[nonzero["task"].isin(tasks) & (nonzero["family"] != family)]
        table = pd.concat([_beside_published(changed), table2()[~table2()["task"].isin(tasks)]])
        counts.append(nonzero_medians(table).within)
    return min(counts)


@cache
def rankings() -> list[pd.DataFrame]:
    """Return each task's stable ranking, beside its ranking by hp_score."""
    metrics = shipped.shipped_study(shipped.PAPER).metrics
    return [
        compare_rankings(rows, metrics[task][0], families())
        for task, rows in scores().groupby("task")
    ]


def _beside_published(rows: pd.DataFrame) -> pd.DataFrame:
    return compare_table2(rows, families(), CONFIDENCE, shipped.shipped_study(shipped.PAPER).seed)
