"""Test whether the best of many default seeds has a better test score than a random seed.

The study compares tuned models with the best default seed. If that seed did better, the verdicts
would understate what tuning gains for a user, who fits only one seed. Like libraries_of_2022.py,
this script shares no code with the workflow.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from libraries_of_2022 import fit_and_score, load_split

SEEDS = range(5)


def gain_of_best_seed(row: pd.Series, cache: Path) -> float:
    """Return the test score of the selected seed, minus the mean test score of other seeds.

    R² is floored at 0, as it is in the verdicts.
    """
    split = load_split(row, cache)
    others = [max(fit_and_score(row, {}, seed, split), 0) for seed in SEEDS]
    return float(max(row["default"], 0) - np.mean(others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replicates", type=Path, help="a replicates.csv, such as a shipped study's")
    parser.add_argument("--pmlb-cache", type=Path, default=Path("pmlb_cache"))
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = pd.read_csv(args.replicates).query("status == 'ok' and metric in ['accuracy', 'r2']")
    # The tuned model uses the first default seed. An algorithm whose best default seed was always
    # that one does not depend on the seed, and is left out.
    seeded = rows.query("default_seed != tuned_seed")["algorithm"]
    rows = rows[rows["algorithm"].isin(seeded)]
    gains = rows.apply(gain_of_best_seed, axis="columns", cache=args.pmlb_cache)
    print(gains.groupby(rows["algorithm"]).agg(["size", "mean", "sem"]).round(4).to_string())


if __name__ == "__main__":
    main()
