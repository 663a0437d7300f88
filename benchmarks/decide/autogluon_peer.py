"""Fit AutoGluon on the tables of cuts.yaml, and add its test scores to docs/results.

It runs in an environment of its own, on tables that `truth.py cut` has written. The runs are timed,
so keep the machine otherwise idle. A table that already has a score is not run again.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd
from autogluon.tabular import TabularPredictor
from sklearn.metrics import d2_brier_score, r2_score, roc_auc_score

from cuts import EVALUATION_TABLES, BenchmarkTable

RESULTS = Path(__file__).parents[2] / "docs/results/decide/autogluon.csv"
# This preset uses bagging. Stacking is off, since a minute leaves no time for it.
OPTIONS = {"presets": "best_quality", "dynamic_stacking": False, "num_stack_levels": 0}
SECONDS, CORES = 60, 2
METRICS = {"regression": "r2", "binary": "roc_auc", "multiclass": "log_loss"}


def score(predictor: Any, test: pd.DataFrame) -> float:
    y = test.pop("target")
    if predictor.problem_type == "regression":
        return float(r2_score(y, predictor.predict(test)))
    probabilities = predictor.predict_proba(test).sort_index(axis=1).astype(float)
    if predictor.problem_type == "binary":
        return float(roc_auc_score(y == probabilities.columns[1], probabilities.iloc[:, 1]))
    return float(
        d2_brier_score(
            y, probabilities.div(probabilities.sum(axis=1), axis=0), labels=probabilities.columns
        )
    )


def run(table: BenchmarkTable, folder: Path) -> pd.DataFrame:
    train, test = (pd.read_csv(folder / name) for name in ("table.csv", "truth.csv"))
    problem_type = "binary" if train["target"].nunique() == 2 else "multiclass"
    problem_type = table.task if table.task == "regression" else problem_type
    with tempfile.TemporaryDirectory() as models:
        predictor = TabularPredictor(
            "target", problem_type, METRICS[problem_type], path=models, verbosity=0
        )
        started, cpu_started = time.time(), time.process_time()
        predictor.fit(train, time_limit=SECONDS, num_cpus=CORES, **OPTIONS)
        row = {
            "table": table.name,
            "checksum": table.checksum,
            "models": len(predictor.model_names()),
        }
        row |= {"seconds": time.time() - started, "cpu_seconds": time.process_time() - cpu_started}
        return pd.DataFrame([row | {"autogluon_truth": score(predictor, test)}])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="as given to truth.py")
    args = parser.parse_args()
    for table in EVALUATION_TABLES:  # The real tables come before PMLB's.
        if not RESULTS.exists() or table.name not in set(pd.read_csv(RESULTS)["table"]):
            row = run(table, args.output / table.name)
            row.to_csv(
                RESULTS, mode="a", header=not RESULTS.exists(), index=False, float_format="%.6g"
            )
            print(row.to_string(header=False, index=False), flush=True)


if __name__ == "__main__":
    main()
