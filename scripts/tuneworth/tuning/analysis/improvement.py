"""This module computes Tables 2 and 3 of Sipper (2022), exactly as the paper defines them."""

import math

import numpy as np
import pandas as pd

STATISTICS = ["median", "mean", "std"]


def summarise_improvement(replicates: pd.DataFrame) -> pd.DataFrame:
    """Return Table 2: statistics of the percent improvement over all datasets and replicates."""
    groups = replicates.groupby(["task", "algorithm", "metric"], sort=False)["improvement_pct"]
    return groups.agg([*STATISTICS, "count"]).rename(columns={"count": "reps"}).reset_index()


def hp_scores(table2: pd.DataFrame) -> pd.DataFrame:
    """Return Table 3, which ranks the algorithms of each task by their hp_score.

    Each statistic of Table 2 is robustly scaled across the task's algorithms, and an algorithm's
    hp_score is the mean of its scaled statistics.
    """
    parts = []
    for task, rows in table2.groupby("task", sort=False):
        wide = rows.pivot(index="algorithm", columns="metric", values=STATISTICS)
        ranked = hp_scores_of(wide).sort_values(ascending=False, kind="stable")
        parts.append(ranked.rename("hp_score").reset_index().assign(task=task))
    return pd.concat(parts, ignore_index=True)[["task", "algorithm", "hp_score"]]


def hp_scores_of(statistics: pd.DataFrame) -> pd.Series:
    """Return the hp_scores from a table with a row per algorithm and a column per statistic."""
    comparable = statistics.loc[:, statistics.count() >= 2]
    if comparable.empty:
        return pd.Series(math.nan, statistics.index)
    return _robustly_scaled(comparable).mean(axis=1)


def _robustly_scaled(columns: pd.DataFrame) -> pd.DataFrame:
    """Scale each column as scikit-learn's RobustScaler would.

    RobustScaler is not used, because importing it takes longer than computing all the tables.
    """
    lower, upper = np.nanpercentile(columns, [25, 75], axis=0)
    iqr = np.where(upper - lower < 10 * np.finfo(float).eps, 1.0, upper - lower)
    return (columns - np.nanmedian(columns, axis=0)) / iqr
