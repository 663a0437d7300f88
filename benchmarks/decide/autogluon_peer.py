"""Fit AutoGluon on the tables of cuts.yaml, and pack its scores on their truth into docs/results.

It runs in an environment of its own, on tables that `truth.py cut` has written. The runs are timed,
so leave the machine to them. A table that is packed is not run again.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import pandas as pd
from autogluon.tabular import TabularPredictor
from sklearn.metrics import d2_brier_score, r2_score, roc_auc_score

from cuts import JUDGED, Cut

PACKED = Path(__file__).parents[2] / "docs/results/decide/autogluon.csv"
# With bagging. A minute leaves no time for a second level of models.
OPTIONS = {"presets": "best_quality", "dynamic_stacking": False, "num_stack_levels": 0}
SECONDS, CORES = 60, 2
METRICS = {"regression": "r2", "binary": "roc_auc", "multiclass": "log_loss"}


def score(predictor: Any, truth: pd.DataFrame) -> float:
    y = truth.pop("target")
    if predictor.problem_type == "regression":
        return float(r2_score(y, predictor.predict(truth)))
    chances = predictor.predict_proba(truth).sort_index(axis=1).astype(float)
    if predictor.problem_type == "binary":
        return float(roc_auc_score(y == chances.columns[1], chances.iloc[:, 1]))
    return float(
        d2_brier_score(y, chances.div(chances.sum(axis=1), axis=0), labels=chances.columns)
    )


def run(cut: Cut, folder: Path) -> pd.DataFrame:
    table, truth = (pd.read_csv(folder / name) for name in ("table.csv", "truth.csv"))
    kind = "binary" if table["target"].nunique() == 2 else "multiclass"
    kind = cut.task if cut.task == "regression" else kind
    with tempfile.TemporaryDirectory() as models:
        predictor = TabularPredictor("target", kind, METRICS[kind], path=models, verbosity=0)
        started, used = time.time(), time.process_time()
        predictor.fit(table, time_limit=SECONDS, num_cpus=CORES, **OPTIONS)
        row = {"table": cut.name, "checksum": cut.checksum, "models": len(predictor.model_names())}
        row |= {"seconds": time.time() - started, "cpu_seconds": time.process_time() - used}
        return pd.DataFrame([row | {"autogluon_truth": score(predictor, truth)}])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, required=True, help="as given to truth.py")
    args = parser.parse_args()
    for cut in JUDGED:  # the real tables come first
        if not PACKED.exists() or cut.name not in set(pd.read_csv(PACKED)["table"]):
            row = run(cut, args.output / cut.name)
            row.to_csv(
                PACKED, mode="a", header=not PACKED.exists(), index=False, float_format="%.6g"
            )
            print(row.to_string(header=False, index=False), flush=True)


if __name__ == "__main__":
    main()
