"""Fit FLAML or AutoGluon on one table, and predict its truth. It runs in the peer's environment.

python peer.py flaml|autogluon FOLDER TASK SECONDS
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def brier(X: Any, y: Any, estimator: Any, *_: Any, **__: Any) -> tuple[float, dict[str, float]]:
    """In the form that FLAML takes, so that it optimises what it is judged on."""
    probabilities = estimator.predict_proba(X)
    truth = np.asarray(y)[:, None] == estimator.estimator.classes_
    return float(((probabilities - truth) ** 2).sum(axis=1).mean()), {}


def flaml(table: pd.DataFrame, truth: pd.DataFrame, task: str, seconds: float) -> pd.DataFrame:
    from flaml import AutoML

    automl, is_binary = AutoML(), table["target"].nunique() == 2
    automl.fit(
        dataframe=table,
        label="target",
        task=task,
        metric="r2" if task == "regression" else "roc_auc" if is_binary else brier,
        time_budget=seconds,
        n_jobs=1,
        seed=0,
        verbose=0,
    )
    if task == "regression":
        return pd.DataFrame({"prediction": automl.predict(truth)})
    return pd.DataFrame(automl.predict_proba(truth), columns=automl.classes_)


def autogluon(table: pd.DataFrame, truth: pd.DataFrame, task: str, seconds: float) -> pd.DataFrame:
    from autogluon.tabular import TabularPredictor

    kind = "binary" if table["target"].nunique() == 2 else "multiclass"
    kind = task if task == "regression" else kind
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(
            "target",
            problem_type=kind,
            eval_metric={"regression": "r2", "binary": "roc_auc", "multiclass": "log_loss"}[kind],
            path=folder,
            verbosity=0,
        ).fit(table, time_limit=seconds, num_cpus=1)
        if task == "regression":
            return pd.DataFrame({"prediction": predictor.predict(truth)})
        return predictor.predict_proba(truth)


def count_only_cpu_time() -> None:
    """Both peers read their budget off `time.time`. So a busy machine takes nothing from them."""
    started = time.time()
    time.time = lambda: started + time.process_time()


def main() -> None:
    count_only_cpu_time()
    peer, folder, task, seconds = sys.argv[1], Path(sys.argv[2]), sys.argv[3], float(sys.argv[4])
    table = pd.read_csv(folder / "table.csv")
    truth = pd.read_csv(folder / "truth.csv").drop(columns="target")
    predictions = {"flaml": flaml, "autogluon": autogluon}[peer](table, truth, task, seconds)
    predictions.to_csv(folder / f"{peer}.csv", index=False)
    (folder / f"{peer}.json").write_text(json.dumps({"cpu_seconds": sum(os.times()[:4])}))


if __name__ == "__main__":
    main()
