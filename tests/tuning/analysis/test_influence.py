"""One dataset with a default near zero moves a mean and an hp_score, but not the stable ranking."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import RobustScaler

from tuneworth.tuning.analysis.influence import compare_rankings, influence_on_means, largest_shifts

GAINS = {"Most": 0.08, "More": 0.06, "Some": 0.04, "Less": 0.02, "Least": 0.0}


@pytest.fixture
def replicates():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"dataset": f"d{number}", "algorithm": name, "gain": gain * rng.uniform(0.9, 1.1)}
        for number in range(12)
        for name, gain in GAINS.items()
    ).assign(task="classification", metric="accuracy", replicate=0, default=0.5)
    is_extreme = (rows["dataset"] == "d3") & (rows["algorithm"] == "Least")
    rows.loc[is_extreme, ["default", "gain"]] = 0.001, 0.3
    percents = 100 * rows["gain"] / rows["default"]
    return rows.assign(tuned=rows["default"] + rows["gain"], improvement_pct=percents)


def test_the_dataset_behind_a_huge_mean_is_named_with_its_divisor(replicates):
    row = influence_on_means(replicates).set_index("algorithm").loc["Least"]
    assert list(row[["dataset", "default", "mean_without_it", "median"]]) == ["d3", 0.001, 0, 0]
    assert row["mean"] == pytest.approx(30_000 / 12)


def test_that_dataset_reorders_the_hp_scores_but_not_the_mean_ranks(replicates):
    ranking = compare_rankings(
        replicates, "accuracy", {name: name for name in replicates["dataset"]}
    )
    assert list(ranking["algorithm"]) == list(GAINS) and largest_shifts(ranking) == (0, 4)

    def places(rows):
        table2 = rows.groupby("algorithm")["improvement_pct"].agg(["median", "mean", "std"])
        scores = pd.Series(RobustScaler().fit_transform(table2).mean(axis=1), table2.index)
        return scores.rank(ascending=False)[list(GAINS)]

    without = pd.DataFrame(places(replicates[replicates["dataset"] != f"d{n}"]) for n in range(12))
    assert list(ranking["hp_place"]) == list(places(replicates))
    assert list(ranking["best_hp_place"]) == list(without.min())
    assert list(ranking["worst_hp_place"]) == list(without.max())
