"""This module asks whether the best tuned model beats the best default model, and which they are.

On each dataset, both models are chosen by validation score among all algorithms, and only then
compared by test score. So neither choice is biased by the test rows.
"""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd

from tuneworth.stats.gains import direction, family_means, gain, with_gains
from tuneworth.stats.intervals import MIN_FAMILIES
from tuneworth.stats.ranks import DECIMALS
from tuneworth.tuning.analysis.models import VARIANTS, mean_on_shared_splits, scores_by_family
from tuneworth.tuning.analysis.verdicts import dataset_verdicts

BEST_OF_ALL = "best of all"  # This stands in the column `algorithm` of the comparisons.
_GROUP_KEYS = ["dataset", "metric"]
_SPLIT_KEYS = [*_GROUP_KEYS, "replicate"]
_COSTS = ["fits", "tuned_plain_seconds"]


class TopAlgorithms(NamedTuple):
    """TopAlgorithms names the algorithms with the best mean rank, by default and when tuned.

    The first name of each list is the best. Any others come first if some family is left out.
    """

    default: list[str]
    tuned: list[str]


def compare_best_models(
    replicates: pd.DataFrame, min_gain: float, confidence: float
) -> pd.DataFrame:
    """Return for each dataset and metric the verdict on its best tuned and best default model.

    The columns are those of `dataset_verdicts`, with `default_algorithm` and `tuned_algorithm`. The
    cost is that of tuning every algorithm, since that is how the best tuned model is found.
    """
    scored = replicates.dropna(subset=VARIANTS)
    pairs = pd.DataFrame(
        [
            (dataset, metric, *(_best_on_validation(rows, metric, variant) for variant in VARIANTS))
            for (dataset, metric), rows in scored.groupby(_GROUP_KEYS, sort=False)
        ],
        columns=[*_GROUP_KEYS, "default_algorithm", "tuned_algorithm"],
    )
    rows = with_gains(_paired_rows(scored, pairs))
    return dataset_verdicts(rows, min_gain, confidence).merge(pairs, on=_GROUP_KEYS)


def _best_on_validation(rows: pd.DataFrame, metric: str, variant: str) -> str:
    """Return the algorithm whose default or tuned model has the best mean validation score."""
    scores = rows.pivot(index="replicate", columns="algorithm", values=f"{variant}_validation")
    means = mean_on_shared_splits(direction(metric) * scores)
    return min(means, key=lambda name: (-means[name], name))


def _paired_rows(scored: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Return rows like those of replicates.csv, whose two models come from a pair's algorithms."""
    rows = scored.merge(pairs, on=_GROUP_KEYS)
    rows[_COSTS] = rows.groupby(_SPLIT_KEYS)[_COSTS].transform("sum")
    of_default = list(rows.columns.intersection(["default", "default_jackknife"]))
    defaults = rows.loc[rows["algorithm"] == rows["default_algorithm"], _SPLIT_KEYS + of_default]
    tuned = rows[rows["algorithm"] == rows["tuned_algorithm"]]
    gains = ["gain", "default_over_constant", "tuned_over_constant"]
    tuned = tuned.drop(columns=[*of_default, *gains], errors="ignore")
    # A pair that shares no split keeps its rows, so that it is reported as having no result.
    return tuned.merge(defaults, on=_SPLIT_KEYS, how="left").assign(algorithm=BEST_OF_ALL)


def top_algorithms(
    replicates: pd.DataFrame, metric: str, families: Mapping[str, str]
) -> TopAlgorithms | None:
    """Return the algorithms that rank best over the families, or None if none has a score.

    The ranks are those of the table `ranks`. On a single dataset, validation scores decide instead.
    """
    scored = replicates[replicates["metric"] == metric].dropna(subset=VARIANTS)
    if scored["dataset"].nunique() == 1:
        return TopAlgorithms(*([_best_on_validation(scored, metric, name)] for name in VARIANTS))
    scores, _ = scores_by_family(scored, metric, families)
    if scores.empty:
        return None
    ranks = scores.round(DECIMALS).rank(axis=1, ascending=False)
    return TopAlgorithms(*(_first_by_mean_rank(ranks[variant]) for variant in VARIANTS))


def _first_by_mean_rank(ranks: pd.DataFrame) -> list[str]:
    """Return the column with the best mean rank, and then those that lead without some row."""
    totals = ranks.sum()
    without_one = (totals - ranks).idxmin(axis=1) if len(ranks) >= MIN_FAMILIES else []
    return list(dict.fromkeys([totals.idxmin(), *without_one]))


def gains_over_default(
    replicates: pd.DataFrame, metric: str, algorithm: str, families: Mapping[str, str]
) -> dict[str, pd.Series]:
    """Return each tuned algorithm's gain over one algorithm's default model, for each family."""
    scored = replicates[replicates["metric"] == metric].dropna(subset=VARIANTS)
    defaults = scored.loc[scored["algorithm"] == algorithm, [*_SPLIT_KEYS, "default"]]
    rows = scored.drop(columns="default").merge(defaults, on=_SPLIT_KEYS)
    rows["gain"] = gain(metric, rows["default"], rows["tuned"])
    by_family = family_means(rows.pivot_table("gain", "dataset", "algorithm"), families)
    return {name: by_family[name].dropna() for name in by_family}
