"""What `tuning.hours` saves, replayed on a study whose records are all there.

    snakemake tuning --cores 2 --configfile benchmarks/allocation.yaml
    python benchmarks/allocation.py benchmarks/allocation.yaml

Each draw shuffles the replicates of every dataset, and takes those that a budget buys. CPU time is
that which their trials really took. The truth is the gain of the whole study.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from tuneworth.config.loading import read_config
from tuneworth.pipeline.plan import make_plan
from tuneworth.stats.gains import family_means
from tuneworth.stats.intervals import Estimate, over_families
from tuneworth.tuning.allocation import allocate, cost_of, offer_of
from tuneworth.tuning.analysis.results import TuningResults

SHARES = [0.02, 0.05, 0.1, 0.2, 0.5]
DRAWS = 400


@dataclass(frozen=True)
class Held:
    """One algorithm's records, by dataset and replicate."""

    gains: pd.DataFrame
    seconds: pd.Series  # of a dataset's mean replicate
    families: dict[str, str]

    def estimate(self, replicates: pd.Series, rng: np.random.Generator) -> Estimate:
        gains = rng.permuted(self.gains.loc[replicates.index].to_numpy(), axis=1)
        is_taken = np.arange(gains.shape[1]) < replicates.to_numpy()[:, None]
        by_dataset = pd.DataFrame(gains, replicates.index).where(is_taken).mean(axis=1)
        return over_families(family_means(by_dataset, self.families).dropna(), 0.95)

    def judge(self, bought: dict[str, int]) -> dict[str, float]:
        rng, every = np.random.default_rng(0), self.gains.count(axis=1)
        replicates = pd.Series(bought).reindex(every.index).dropna()
        whole = self.estimate(every * 0 + self.gains.shape[1], rng)
        draws = [self.estimate(replicates, rng) for _ in range(DRAWS)]
        return {
            "families": replicates.index.map(self.families).nunique(),
            "cpu": (self.seconds * replicates).sum() / (self.seconds * every).sum(),
            "width": np.mean([one.high - one.low for one in draws]) / (whole.high - whole.low),
            "coverage": np.mean([one.low <= whole.mean <= one.high for one in draws]),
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
        offers = [offer_of(dataset, [algorithm], plan.settings) for dataset in datasets]
        for share in SHARES:
            budget = share * cost_of(offers, plan.replicates)
            bought = allocate(offers, budget, plan.settings.replicates)
            rows.append({"algorithm": name, "budget": share} | held.judge(bought))
    print(pd.DataFrame(rows).round(2).to_string(index=False))


if __name__ == "__main__":
    main()
