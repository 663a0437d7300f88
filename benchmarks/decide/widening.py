"""Measure on the development tables how wide the intervals of `decide` must be.

Each table's test set is given to `decide`, which selects nothing on it. So for any number of
configurations, the folds give an estimate of the gain, and the test set gives the actual gain.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import tuneworth
from cuts import DEVELOPMENT_TABLES, MIN_TEST_ROWS, BenchmarkTable
from decided import TABLE_OPTIONS, FinishedDecision, first_configurations
from tuneworth.decisions.analysis.comparison import StepComparison
from tuneworth.decisions.records import Step
from tuneworth.stats.intervals import jackknife_error

RESULTS = Path(__file__).parents[2] / "docs/results/decide/widening.csv"
MINUTES = 0.75
SHARES = [0.1, 0.3, 1]  # The gains are measured after these shares of the tuned configurations.


def decide_with_test_set(table: BenchmarkTable, pmlb_cache: Path, output: Path) -> FinishedDecision:
    """Return the table's decision. It is kept in a folder, so that a second run can resume."""
    folder = output / table.name
    if not (folder / "results/report.html").exists():
        table.write(pmlb_cache, output)
        train, test = (pd.read_csv(folder / name) for name in ("table.csv", "truth.csv"))
        options: dict[str, Any] = {"task": table.task, "cores": 1, **TABLE_OPTIONS}
        test = test[:MIN_TEST_ROWS]
        tuneworth.decide(train, "target", test=test, minutes=MINUTES, folder=folder, **options)
    return FinishedDecision.read(folder)


def gain_and_error(comparison: StepComparison, step: Step) -> tuple[float, float]:
    """Return a step's gain over the baseline, and its standard error before any widening."""
    before, after = comparison.scores[Step.BASELINE], comparison.scores[step]
    error = jackknife_error(after.without_block - before.without_block)
    return after.overall - before.overall, error


def gain_rows(table: BenchmarkTable, finished: FinishedDecision) -> Iterator[dict[str, Any]]:
    """Yield the gains on the folds and on the test set, after each share of the search."""
    for share in SHARES:
        results = first_configurations(finished.results, share)
        on_folds = StepComparison(results.without_test_set(), finished.inputs.analysis)
        on_test = StepComparison(results, finished.inputs.analysis)
        row = {"table": table.name, "share": share, "tuned": results.count_tuned()}
        row["baseline_score"] = on_folds.scores[Step.BASELINE].overall
        for step in (Step.TUNED, Step.BLEND):
            row[f"{step}_gain"], row[f"{step}_error"] = gain_and_error(on_folds, step)
            row[f"{step}_true"], row[f"{step}_noise"] = gain_and_error(on_test, step)
        yield row


def summarise(rows: pd.DataFrame) -> str:
    """Describe how often the intervals cover the test gain, under several widenings."""
    lines = []
    for widening in (1, 1.2, 1.3, 1.4, 1.5):
        covered = [
            (rows[f"{step}_gain"] - rows[f"{step}_true"]).abs()
            <= 2 * np.hypot(widening * rows[f"{step}_error"], rows[f"{step}_noise"])
            for step in ("tuned", "blend")
        ]
        lines.append(f"A widening of {widening} covers {np.mean(covered):.0%}")
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True)
    args = parser.parse_args()
    rows: list[dict[str, Any]] = []
    for table in DEVELOPMENT_TABLES:
        finished = decide_with_test_set(table, args.pmlb_cache, args.output.resolve())
        rows += gain_rows(table, finished)
        pd.DataFrame(rows).to_csv(RESULTS, index=False, float_format="%.6f")
    print(summarise(pd.DataFrame(rows)))


if __name__ == "__main__":
    main()
