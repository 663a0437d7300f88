"""Ask whether the best of many default seeds tests better than a seed taken at random.

If it did, a verdict against it would understate what tuning gains for a user, who has one seed.
Like libraries_of_2022.py, it shares no code with the workflow.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from libraries_of_2022 import score, split_of

SEEDS = range(5)


def lead_of_best_seed(row: pd.Series, cache: Path) -> float:
    """On the test rows. R² is floored at 0, as in the verdicts."""
    split = split_of(row, cache)
    others = [max(score(row, {}, seed, split), 0) for seed in SEEDS]
    return float(max(row["default"], 0) - np.mean(others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replicates", type=Path, help="a replicates.csv, such as a shipped study's")
    parser.add_argument("--pmlb-cache", type=Path, default=Path("pmlb_cache"))
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    rows = pd.read_csv(args.replicates).query("status == 'ok' and metric in ['accuracy', 'r2']")
    # Where the first seed always won, the seed makes no difference.
    seeded = rows.query("default_seed != tuned_seed")["algorithm"]
    rows = rows[rows["algorithm"].isin(seeded)]
    leads = rows.apply(lead_of_best_seed, axis="columns", cache=args.pmlb_cache)
    print(leads.groupby(rows["algorithm"]).agg(["size", "mean", "sem"]).round(4).to_string())


if __name__ == "__main__":
    main()
