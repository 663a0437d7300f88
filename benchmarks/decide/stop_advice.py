"""Measure how often `decide` says stop although ten times the time would add a useful gain.

Each evaluation table gets a tenth of the CPU time that its line in results.csv had, on one core.
Both saved models are scored on the table's test set. A table that has a result is not run again.
"""

import argparse
import contextlib
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.stats import spearmanr

import tuneworth
from cuts import EVALUATION_TABLES, BenchmarkTable
from decided import TABLE_OPTIONS, measure_missing_tables
from run import RESULTS as LONG_RUNS
from run import TestSet

RESULTS = LONG_RUNS.with_name("stop_advice.csv")
USEFUL_GAIN = 0.01


def short_run(table: BenchmarkTable, long_run: pd.Series) -> dict[str, Any]:
    """Decide on the table in the working directory, and compare that with the long run."""
    options: dict[str, Any] = {"task": table.task, "cores": 1, "verbose": False, **TABLE_OPTIONS}
    options |= {"metric": "r2"} if table.task == "regression" else {}
    minutes = long_run["cpu_seconds"] / 10 / 60
    answer = tuneworth.decide(pd.read_csv("table.csv"), "target", minutes=minutes, **options)
    test, steps = TestSet(table), answer.table.set_index("step")
    forecast = steps.reindex(["more_tuning"]).iloc[0]
    return {
        "table": table.name,
        "says_stop": answer.to_dict()["next_step"] == "stop",
        "forecast": forecast["gain"],
        "high": forecast["high"],
        "added": long_run["true_score"] - test.score(test.output(answer.model)),
    }


def summarise(rows: pd.DataFrame) -> str:
    is_useful, known = rows["added"] > USEFUL_GAIN, rows.dropna(subset="forecast")
    return (
        f"Of {len(rows)} tables, {rows['says_stop'].sum()} are told to stop. Ten times the time "
        f"adds over {USEFUL_GAIN} on {is_useful.sum()}, and on "
        f"{(is_useful & rows['says_stop']).sum()} of those that are told to stop.\n"
        f"Of the {len(known)} forecasts, the upper bound holds for "
        f"{(known['added'] <= known['high']).sum()}. Their mean is {known['forecast'].mean():+.4f} "
        f"for a mean gain of {known['added'].mean():+.4f}, and their Spearman correlation with the "
        f"gain is {spearmanr(known['forecast'], known['added'])[0]:.2f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pmlb-cache", type=Path, required=True)
    parser.add_argument("--output", type=Path, required=True, help="a scratch folder")
    args = parser.parse_args()
    long_runs = pd.read_csv(LONG_RUNS, index_col="table")

    def measure(table: BenchmarkTable) -> dict[str, Any]:
        with contextlib.chdir(table.write(args.pmlb_cache, args.output)):
            return short_run(table, long_runs.loc[table.name])

    print(summarise(measure_missing_tables(RESULTS, EVALUATION_TABLES, measure)))


if __name__ == "__main__":
    main()
