"""Measure the bias of the gain from tuning, with and without the rule on the sampler's proposals.

The rule was made on the evaluation tables, so it is judged on the smaller tables of the study
`long`. `decide` gets each test set, and selects nothing on it. The same trials then give the gain
on the folds under each rule. A table that has a result is not run again.
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

sys.path.append(str(Path(__file__).parents[1] / "long"))

import tuneworth
from cuts import MIN_TEST_ROWS, BenchmarkTable
from decided import TABLE_OPTIONS, FinishedDecision, measure_missing_tables
from long_plan import read_tables
from tuneworth.decisions.analysis.comparison import StepComparison
from tuneworth.decisions.analysis.cv_results import CVResults
from tuneworth.decisions.records import Step
from tuneworth.decisions.selection import TrialResult

RESULTS = Path(__file__).parents[2] / "docs/results/decide/proposals.csv"
MOST_ROWS = 1500
SEARCH: dict[str, Any] = {"algorithms": ["LightGBM", "Linear"], "trials": 40, "cores": 1}
RULES = ["all_trials", "rule", "no_proposals"]


class WithoutTheRule(CVResults):
    """Under these results, every fold selects among all trials."""

    def is_proposal(self, trial: TrialResult) -> bool:
        return False


def gains(table: BenchmarkTable, pmlb_cache: Path, output: Path) -> dict[str, Any]:
    """Return the gain of `tuned` on the test set, and on the folds under each rule."""
    folder = table.write(pmlb_cache, output)
    train, test = (pd.read_csv(folder / name) for name in ("table.csv", "truth.csv"))
    options: dict[str, Any] = {"task": table.task, "verbose": False, **SEARCH, **TABLE_OPTIONS}
    options |= {"metric": "r2"} if table.task == "regression" else {}
    tuneworth.decide(train, "target", test=test[:MIN_TEST_ROWS], folder=folder, **options)
    finished = FinishedDecision.read(folder)
    on_folds = finished.results.without_test_set()
    fixed = [trial for trial in on_folds.trials if not on_folds.is_proposal(trial)]
    results = {
        "test": finished.results,
        "all_trials": WithoutTheRule(**vars(on_folds)),
        "rule": on_folds,
        "no_proposals": replace(on_folds, trials=fixed),
    }
    row: dict[str, Any] = {"table": table.name}
    for name, result in results.items():
        scores = StepComparison(result, finished.inputs.analysis).scores
        row[name] = scores[Step.TUNED].overall - scores[Step.BASELINE].overall
    return row


def summarise(rows: pd.DataFrame) -> str:
    errors = rows[RULES].sub(rows["test"], axis=0)
    farthest = errors["rule"].abs().idxmax()
    summary = {
        "mean bias": errors.mean(),
        "its standard error": errors.sem(),
        f"mean bias without {rows['table'][farthest]}": errors.drop(farthest).mean(),
        "median bias": errors.median(),
        "median absolute error": errors.abs().median(),
    }
    taken = (rows["rule"] != rows["no_proposals"]).sum()
    return (
        f"{pd.DataFrame(summary).T.round(4)}\n"
        f"The rule takes a proposal on {taken} of {len(rows)} tables."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a scratch folder")
    args = parser.parse_args()
    tables = [table for table in read_tables() if table.rows <= MOST_ROWS]
    measure = partial(gains, pmlb_cache=args.pmlb_cache, output=args.output.resolve())
    print(summarise(measure_missing_tables(RESULTS, tables, measure)))


if __name__ == "__main__":
    main()
