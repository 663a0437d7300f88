"""This module ranks the algorithms: on one dataset by validation score, and across datasets."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from tuneworth.stats.gains import NEGLIGIBLE, Floats, comparable, direction, family_means, gain
from tuneworth.stats.intervals import TestedEstimate
from tuneworth.stats.ranks import Ranking, holm, rank_methods
from tuneworth.stats.verdict import reaches_min_gain
from tuneworth.store.files import Row
from tuneworth.tuning.analysis.pairs import (
    GainCalculator,
    has_fixed_splits,
    scores_by_replicate,
)
from tuneworth.tuning.records import Recommendation, Recommendations
from tuneworth.tuning.settings import Metrics

TUNED = "tuned"
# An algorithm can be used in these two ways. They also name the columns of the two test scores.
VARIANTS = ["default", TUNED]
SELECTION_RULE = (
    "Validation scores choose the best default model and the best tuned model. The tuned one's "
    "algorithm comes first only if it beats the other by the minimum useful gain on the test rows. "
    "The rest follow by validation score. An algorithm is tuned if tuning it reaches that gain, "
    "and otherwise keeps its defaults."
)
SCORE_COLUMNS = ["default_validation", "tuned_validation", "default", "tuned", "baseline"]
COLUMNS = [
    "task",
    "dataset",
    "metric",
    "rank",
    "algorithm",
    "arm",
    "validation",
    "test",
    "replicates",
    "behind",
    "p_holm",
    "standing",
    *SCORE_COLUMNS,
]
# These are the values of the column `standing`. The first model is BEST or USELESS, and the other
# values say how a later model compares with the first.
BEST = "recommended"
USELESS = "no better than a constant"
TIED = "cannot be told from it"
WORSE = "worse"
BETTER = "better on the test parts"
INCOMPLETE = "too few splits"


def rank_models(
    replicates: pd.DataFrame,
    verdicts: pd.DataFrame,
    best_models: pd.DataFrame,
    min_gain: float,
    confidence: float,
) -> pd.DataFrame:
    """Rank the algorithms on each dataset and metric. The first is the recommended model.

    A tuned model often has the best validation score by luck. So an algorithm competes tuned only
    if its gain in `verdicts` reaches `min_gain`, and otherwise with its default parameters.
    Likewise, the best tuned model's algorithm comes first only if its gain in `best_models`, the
    result of `compare_best_models`, reaches `min_gain`. Otherwise the best default model's does.

    The others are ordered by their mean validation score on the splits that they share. One that
    has at most half as many splits as the most complete one comes last. Paired test scores then
    show which algorithms differ significantly from the first.
    """
    winners = {
        (row.dataset, row.metric): (
            row.tuned_algorithm if reaches_min_gain(row.gain, min_gain) else row.default_algorithm
        )
        for row in best_models.itertuples()
    }
    should_tune = {
        (row.dataset, row.metric, row.algorithm): reaches_min_gain(row.gain, min_gain)
        for row in verdicts.itertuples()
    }
    scored = replicates.dropna(subset=VARIANTS)
    rows = []
    for (task, dataset, metric), group in scored.groupby(["task", "dataset", "metric"], sort=False):
        variants = {
            algorithm: TUNED if should_tune[dataset, metric, algorithm] else "default"
            for algorithm in group["algorithm"]
        }
        for row in _rank_on_dataset(group, variants, winners[dataset, metric], confidence):
            rows.append({"task": task, "dataset": dataset, "metric": metric} | row)
    return pd.DataFrame(rows, columns=COLUMNS)


def recommend_models(models: pd.DataFrame, metrics: Metrics) -> Recommendations:
    """Return each dataset's top model from `rank_models`, by the first metric of its task."""
    top_models = models.query("rank == 1")
    return Recommendations(
        by_dataset={
            row.dataset: Recommendation(
                algorithm=row.algorithm,
                is_tuned=row.arm == TUNED,
                default=row.default,
                tuned=row.tuned,
                beats_constant=row.standing == BEST,
            )
            for row in top_models.itertuples()
            if row.metric == metrics.of(row.task)[0]
        }
    )


def _rank_on_dataset(
    group: pd.DataFrame, variants: Mapping[str, str], winner: str, confidence: float
) -> list[Row]:
    """Return a row for each algorithm on one dataset and metric, starting with the winner.

    `variants` says for each algorithm whether it competes tuned or with its default parameters.
    """
    task, metric = group["task"].iloc[0], group["metric"].iloc[0]
    rows, test_scores, validation_scores = _scores_by_algorithm(group, variants)
    mean_validation = mean_on_shared_splits(direction(metric) * pd.DataFrame(validation_scores))
    rows.sort(key=lambda row: (-mean_validation.get(row["algorithm"], -math.inf), row["algorithm"]))
    rows.sort(key=lambda row: row["algorithm"] != winner)
    best, *others = rows
    is_useful = gain(metric, best["baseline"], best["test"]) >= NEGLIGIBLE
    best.update(rank=1, behind=0.0, p_holm=math.nan, standing=BEST if is_useful else USELESS)

    calculator = GainCalculator(task, group["n_test"].mean(), group["n_train"].mean(), confidence)
    deficits = _test_deficits(group, rows, test_scores, metric, calculator)
    p_values = holm([deficit.p_value for deficit in deficits])
    for rank, (row, deficit, p_holm) in enumerate(
        zip(others, deficits, p_values, strict=True), start=2
    ):
        if p_holm < 1 - confidence:
            standing = WORSE if deficit.value > 0 else BETTER
        elif row["algorithm"] not in mean_validation or row["replicates"] < 2 <= best["replicates"]:
            standing = INCOMPLETE
        else:
            standing = TIED
        row.update(rank=rank, behind=deficit.value, p_holm=p_holm, standing=standing)
    return rows


def _scores_by_algorithm(
    group: pd.DataFrame, variants: Mapping[str, str]
) -> tuple[list[Row], dict[str, Floats], dict[str, Floats]]:
    """Return a row of mean scores for each algorithm, and its test and validation scores by split.

    The arrays of scores are aligned by split, and hold NaN where an algorithm lacks a split.
    """
    values = group[SCORE_COLUMNS].to_numpy()
    split_codes, split_names = pd.factorize(group["replicate"])
    rows = []
    test_scores = {}
    validation_scores = {}
    for algorithm, positions in group.groupby("algorithm", sort=False).indices.items():
        variant = variants[algorithm]
        by_split = np.full((len(split_names), len(SCORE_COLUMNS)), np.nan)
        by_split[split_codes[positions]] = values[positions]
        test_scores[algorithm] = by_split[:, SCORE_COLUMNS.index(variant)]
        validation_scores[algorithm] = by_split[:, SCORE_COLUMNS.index(f"{variant}_validation")]
        means = dict(zip(SCORE_COLUMNS, values[positions].mean(axis=0), strict=True))
        rows.append(
            {
                "algorithm": algorithm,
                "replicates": len(positions),
                "arm": variant,
                "validation": means[f"{variant}_validation"],
                "test": means[variant],
                **means,
            }
        )
    return rows, test_scores, validation_scores


def _test_deficits(
    group: pd.DataFrame,
    rows: list[Row],
    test_scores: Mapping[str, Floats],
    metric: str,
    calculator: GainCalculator,
) -> list[TestedEstimate]:
    """Estimate the test gain of the first row's model over the model of each later row."""
    if has_fixed_splits(group).any():
        best, *others = (
            scores_by_replicate(group[group["algorithm"] == row["algorithm"]], row["arm"])
            for row in rows
        )
        return [calculator.over_fixed_splits(metric, other, best) for other in others]
    deficits = []
    for row in rows[1:]:
        gains = gain(metric, test_scores[row["algorithm"]], test_scores[rows[0]["algorithm"]])
        deficits.append(calculator.over_random_splits(gains[~np.isnan(gains)]))
    return deficits


def mean_on_shared_splits(scores: pd.DataFrame) -> dict[str, float]:
    """Return each algorithm's mean score, from a table of splits by algorithms.

    An algorithm is included if it has more than half as many splits as the most complete one. The
    means use the splits that all included algorithms share, or all splits if they share none.
    """
    counts = scores.count()
    eligible = scores.loc[:, counts > counts.max() / 2]
    shared = eligible.dropna()
    return dict((eligible if shared.empty else shared).mean())


def rank_across_datasets(
    replicates: pd.DataFrame, metric: str, families: Mapping[str, str], confidence: float
) -> tuple[Ranking, int] | None:
    """Rank the default and tuned models by test score, and count the datasets that were used.

    The result is None if fewer than two datasets have the scores of all ranked models.
    """
    scores, n_datasets = scores_by_family(replicates, metric, families)
    if n_datasets < 2:
        return None
    scores.columns = [f"{algorithm} ({variant})" for variant, algorithm in scores.columns]
    return rank_methods(scores, 1 - confidence), n_datasets


def scores_by_family(
    replicates: pd.DataFrame, metric: str, families: Mapping[str, str]
) -> tuple[pd.DataFrame, int]:
    """Return a table of test scores with a row for each family, and the number of its datasets.

    A column is a pair of a variant and an algorithm. Mean ranks need a complete table. So
    algorithms that lack at least half of the datasets are dropped first, and then every split that
    a remaining algorithm lacks.
    """
    scored = replicates[replicates["metric"] == metric].dropna(subset=VARIANTS)
    n_datasets = scored.groupby("algorithm")["dataset"].transform("nunique")
    scored = scored[n_datasets > scored["dataset"].nunique() / 2]
    scored = scored.assign(**{variant: comparable(metric, scored[variant]) for variant in VARIANTS})
    wide = scored.pivot(
        index=["dataset", "replicate"], columns="algorithm", values=VARIANTS
    ).dropna()
    by_dataset = wide.groupby("dataset").mean()
    return family_means(by_dataset, families), len(by_dataset)
