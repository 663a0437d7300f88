"""What `tuning.hours` saves, replayed on a study whose records are all there.

    snakemake tuning --cores 2 --configfile benchmarks/allocation.yaml
    python benchmarks/allocation.py benchmarks/allocation.yaml

Each draw takes a bootstrap sample of the families, shuffles the replicates of every dataset, and
keeps those that a budget buys. The truth is the gain of the whole study. CPU time is that which
the trials really took. Start-up is left out, since only so cheap a study spends much on it.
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

SHARES = [0.02, 0.05, 0.1, 0.2, 1]
DRAWS = 1000


@dataclass(frozen=True)
class Held:
    """One algorithm's records, by dataset and replicate."""

    gains: pd.DataFrame
    seconds: pd.Series  # of a dataset's mean replicate
    families: dict[str, str]

    def by_family(self, replicates: pd.Series, rng: np.random.Generator) -> pd.Series:
        """NaN for a family that has no replicate."""
        gains = rng.permuted(self.gains.to_numpy(), axis=1)
        is_taken = np.arange(gains.shape[1]) < replicates.to_numpy()[:, None]
        by_dataset = pd.DataFrame(gains, replicates.index).where(is_taken).mean(axis=1)
        return family_means(by_dataset, self.families)

    def draw(self, replicates: pd.Series, rng: np.random.Generator) -> tuple[float, float]:
        sample = self.by_family(replicates, rng).sample(frac=1, replace=True, random_state=rng)
        return interval_over_families(sample.dropna().reset_index(drop=True), 0.95).ends

    def judge(self, bought: dict[str, int]) -> dict[str, float]:
        rng, every = np.random.default_rng(0), pd.Series(self.gains.shape[1], self.gains.index)
        replicates = pd.Series(bought).reindex(every.index, fill_value=0)
        truth = self.by_family(every, rng).mean()
        draws = [self.draw(replicates, rng) for _ in range(DRAWS)]
        return {
            "families": len({self.families[name] for name in bought}),
            "cpu": (self.seconds * replicates).sum() / (self.seconds * every).sum(),
            "width": np.mean([high - low for low, high in draws]),
            "coverage": np.mean([low <= truth <= high for low, high in draws]),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path, nargs="+")
    files = parser.parse_args().config
    plan = make_plan(read_config(files[0]), files).tuning
    results, rows = TuningResults(plan), []
    for name, algorithm in plan.algorithms.items():
        metric = results.main_metric(algorithm.task)  # noqa: F841
        own = results.replicates.query("algorithm == @name and metric == @metric")
        held = Held(
            own.pivot(index="dataset", columns="replicate", values="gain"),
            (own["tuned_seconds"] + own["default_seconds"]).groupby(own["dataset"]).mean(),
            plan.families,
        )
        datasets = map(plan.datasets.__getitem__, plan.datasets_of(algorithm.task))
        offers = [
            replace(dataset_cost(one, [algorithm], plan.settings), start_up=0) for one in datasets
        ]
        for share in SHARES:
            budget = share * total_seconds(offers, plan.replicates)
            bought = allocate_replicates(offers, budget, plan.settings.replicates)
            rows.append({"algorithm": name, "budget": share} | held.judge(bought))
    print(pd.DataFrame(rows).round(4).to_string(index=False))


if __name__ == "__main__":
    main()
