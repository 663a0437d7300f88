"""Tables 2 and 3 of Sipper 2022, exactly as the paper defines them."""

import math

import numpy as np
import pandas as pd

STATISTICS = ["median", "mean", "std"]


def summarise_improvement(replicates: pd.DataFrame) -> pd.DataFrame:
    """Table 2: the percent improvement over all datasets and replicates that have one."""
    groups = replicates.groupby(["task", "algorithm", "metric"], sort=False)["improvement_pct"]
    return groups.agg([*STATISTICS, "count"]).rename(columns={"count": "reps"}).reset_index()


def hp_scores(table2: pd.DataFrame) -> pd.DataFrame:
    """Table 3: each algorithm's mean statistic, once each is robustly scaled within the task."""
    parts = []
    for task, rows in table2.groupby("task", sort=False):
        wide = rows.pivot(index="algorithm", columns="metric", values=STATISTICS)
        comparable = wide.loc[:, wide.count() >= 2]
        scores = pd.Series(math.nan, wide.index)
        if not comparable.empty:
            scores = _robustly_scaled(comparable).mean(axis=1)
        ranked = scores.sort_values(ascending=False, kind="stable")
        parts.append(ranked.rename("hp_score").reset_index().assign(task=task))
    return pd.concat(parts, ignore_index=True)[["task", "algorithm", "hp_score"]]


def _robustly_scaled(columns: pd.DataFrame) -> pd.DataFrame:
    """As by scikit-learn's RobustScaler, whose import would take longer than all the tables."""
    lower, upper = np.nanpercentile(columns, [25, 75], axis=0)
    spread = np.where(upper - lower < 10 * np.finfo(float).eps, 1.0, upper - lower)
    return (columns - np.nanmedian(columns, axis=0)) / spread
