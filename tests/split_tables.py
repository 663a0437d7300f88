"""The plan of a tuning study on a table with a time column, weights or a test file."""

from pathlib import Path

import numpy as np

from decision_runs import customers
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.preparation import prepare

RIDGE = {"class": "sklearn.linear_model.Ridge", "task": "regression", "space": {"alpha": [0.01, 9]}}
NEAR = {
    "class": "sklearn.neighbors.KNeighborsRegressor",
    "task": "regression",
    "space": {"n_neighbors": [20]},
}


def plan_of(folder, frame, test=None, task="regression", replicates=2, nn=(), **entry):
    frame.to_csv(folder / "t.csv", index=False)
    entry |= {"path": str(folder / "t.csv"), "target": "y", "task": task}
    if test is not None:
        test.to_csv(folder / "test.csv", index=False)
        entry["test_path"] = str(folder / "test.csv")
    tuning = {
        "datasets": ["t"],
        "searches": ["grid"],
        "replicates": replicates,
        "default_trials": 1,
    }
    tuning |= {"algorithms": ["Mine", "Near", "LinearSVC"], "metrics": {"regression": ["r2"]}}
    config = {"output_dir": str(folder / "results"), "datasets": {"t": entry}, "tuning": tuning}
    config |= {"algorithms": {"Mine": RIDGE, "Near": NEAR}, "nn": {"datasets": list(nn)}}
    return make_plan(config, [Path(__file__)])


def prepare_planned(*arguments, **options):
    return prepare(plan_of(*arguments, **options).datasets["t"])


TABLE = customers(120).assign(n=range(120), shop=np.arange(120) // 4, w=1)
EARLY, LATE = TABLE[:90], TABLE[90:]
