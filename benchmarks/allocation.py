"""Measure how much CPU time `tuning.hours` saves, by replaying it on a finished study.

    snakemake tuning --cores 2 --configfile benchmarks/allocation.yaml
    python benchmarks/allocation.py benchmarks/allocation.yaml

Each draw shuffles the replicates of every dataset, keeps as many as the budget allows, and takes a
bootstrap sample of the families. Its interval should cover the mean gain of the whole study. CPU
time is what the trials really took. The time to start jobs is left out, since it matters only in a
study as cheap as this one.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from tuneworth.config.loading import read_config
from tuneworth.pipeline.plan import make_plan
from tuneworth.stats.gains import family_means
from tuneworth.stats.intervals import interval_over_families
from tuneworth.tuning.allocation import allocate_replicates, dataset_cost, total_seconds
from tuneworth.tuning.analysis.results import TuningResults

BUDGET_SHARES = [0.02, 0.05, 0.1, 0.2, 1]
N_DRAWS = 1000


@dataclass(frozen=True)
class AlgorithmScores:
    """This holds one algorithm's gains, as a table of datasets by replicates."""

    gains: pd.DataFrame
    seconds: pd.Series  # This is the mean time of a replicate on each dataset.
    families: dict[str, str]

    def by_family(self, replicates: pd.Series, rng: np.random.Generator) -> pd.Series:
        """Return each family's mean gain on randomly chosen replicates, or NaN if it has none."""
        gains = rng.permuted(self.gains.to_numpy(), axis=1)
        is_taken = np.arange(gains.shape[1]) < replicates.to_numpy()[:, None]
        by_dataset = pd.DataFrame(gains, replicates.index).where(is_taken).mean(axis=1)
        return family_means(by_dataset, self.families)

    def draw(self, replicates: pd.Series, rng: np.random.Generator) -> tuple[float, float]:
        """Return the interval of the mean gain from one bootstrap sample of the families."""
        sample = self.by_family(replicates, rng).sample(frac=1, replace=True, random_state=rng)
        return interval_over_families(sample.dropna().reset_index(drop=True), 0.95).ends

    def evaluate(self, allocated: dict[str, int]) -> dict[str, float]:
        """Return an allocation's share of the CPU time, and its intervals' width and coverage."""
        rng = np.random.default_rng(0)
        all_replicates = pd.Series(self.gains.shape[1], self.gains.index)
        replicates = pd.Series(allocated).reindex(all_replicates.index, fill_value=0)
        truth = self.by_family(all_replicates, rng).mean()
        draws = [self.draw(replicates, rng) for _ in range(N_DRAWS)]
        return {
            "families": len({self.families[name] for name in allocated}),
            "cpu": (self.seconds * replicates).sum() / (self.seconds * all_replicates).sum(),
            "width": np.mean([high - low for low, high in draws]),
            "coverage": np.mean([low <= truth <= high for low, high in draws]),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, nargs="+")
    files = parser.parse_args().config
    plan = make_plan(read_config(files[0]), files).tuning
    results = TuningResults(plan)
    rows = []
    for name, algorithm in plan.algorithms.items():
        is_main_metric = results.replicates["metric"] == results.main_metric(algorithm.task)
        is_algorithm = results.replicates["algorithm"] == name
        algorithm_rows = results.replicates[is_algorithm & is_main_metric]
        scores = AlgorithmScores(
            algorithm_rows.pivot(index="dataset", columns="replicate", values="gain"),
            (algorithm_rows["tuned_seconds"] + algorithm_rows["default_seconds"])
            .groupby(algorithm_rows["dataset"])
            .mean(),
            plan.families,
        )
        datasets = [plan.datasets[key] for key in plan.datasets_of(algorithm.task)]
        costs = [
            replace(dataset_cost(dataset, [algorithm], plan.settings), start_up=0)
            for dataset in datasets
        ]
        for share in BUDGET_SHARES:
            budget = share * total_seconds(costs, plan.replicates)
            allocated = allocate_replicates(costs, budget, plan.settings.replicates)
            rows.append({"algorithm": name, "budget": share} | scores.evaluate(allocated))
    print(pd.DataFrame(rows).round(4).to_string(index=False))


if __name__ == "__main__":
    main()
