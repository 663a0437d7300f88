"""Decisions that are made in this process, and the small tables that their tests share."""

import pickle
import runpy
import subprocess
import sys
import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd

import tuneworth
from tuneworth.decision_study.job import decide_dataset
from tuneworth.decision_study.reports import read_reports
from tuneworth.decision_study.sections.answer import details, opening
from tuneworth.decision_study.sections.limits import list_limits
from tuneworth.decision_study.sections.tables import list_failures
from tuneworth.decisions.train.budget import Resources
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare

QUICKLY = {"algorithms": ["Linear"], "trials": 1, "cores": 1, "verbose": False}


def decide_quickly(frame, target="y", **options):
    """Call `tuneworth.decide`, by default with one trial of a linear model."""
    return tuneworth.decide(frame, target, **QUICKLY | options)


def words_of(result):
    """Return the answer's text on one line."""
    return " ".join(result.text.split())


def scores_of(result):
    return result.table.set_index("step")["score"]


def held_out(result, step="baseline"):
    """Return one step's held-out predictions, in the order of the table's rows."""
    return result.predictions[result.predictions["step"] == step].reset_index(drop=True)


class PlannedDecision:
    """A decision on a CSV file, made from a config by the function that the workflow calls."""

    def __init__(self, folder, frame, task, algorithms, own=None, entry=None, cores=1, **settings):
        Path(folder).mkdir(exist_ok=True)
        frame.to_csv(path := Path(folder, "t.csv"), index=False)
        config = {
            "output_dir": str(Path(folder, "results")),
            "datasets": {"t": {"path": str(path), "target": "y", "task": task} | (entry or {})},
            "algorithms": own or {},
            "decide": {"datasets": ["t"], "algorithms": algorithms} | settings,
            "tuning": {"datasets": []},
            "nn": {"datasets": []},
        }
        self.plan = make_plan(config, [Path(__file__)]).decide
        dataset, notes = prepare(planned := self.plan.datasets["t"])
        save_dataset(dataset, planned.folder, notes)
        decide_dataset(self.plan, "t", Resources(cores, time.time()))
        (report,) = read_reports(self.plan)
        self.decision, self.model_path = report.decision, self.plan.model("t")
        below = [*list_limits([report]).findings, *list_failures([report]).findings]
        self.answer = opening(report).findings + details(report).findings + below

    def model(self):
        return joblib.load(self.model_path)

    def predictions(self, step):
        lines = pd.read_csv(self.plan.folder("t") / "predictions.csv")
        return lines[lines["step"] == step].reset_index(drop=True)

    def trials(self, algorithm):
        by_name = {trials.learner.name: trials for trials in self.plan.algorithms["t"]}
        return [record for _, record in by_name[algorithm].stored()]


def rebuilt(made, new, monkeypatch):
    """Return what the script rebuild.py of a planned decision predicts for these rows."""
    monkeypatch.syspath_prepend(folder := made.plan.folder("t"))
    monkeypatch.delitem(sys.modules, "rebuild_reader", raising=False)
    return runpy.run_path(str(folder / "rebuild.py"))["predict"](new)


def without_tuneworth(model, new, method="predict"):
    """Return a saved model's output for these rows, in a process that cannot import tuneworth."""
    program = (
        "import sys, pickle, joblib; sys.modules['tuneworth'] = None\n"
        "method = getattr(joblib.load(sys.argv[1]), sys.argv[2])\n"
        "pickle.dump(method(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)"
    )
    command = [sys.executable, "-c", program, model, method]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(new)))


def features(rows, columns=3, seed=0):
    """Return a frame of normal features x0, x1 and so on, and the generator that drew them."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x").round(4), rng


def linear(rows=300, seed=0):
    """Return a regression table whose target is linear in x0 and x1."""
    X, rng = features(rows, 3, seed)
    return X.assign(y=X["x0"] - X["x1"] + 0.5 * rng.normal(size=rows))


def yes_or_no(rows=300, seed=0):
    """Return a classification table whose class depends on x0."""
    X, rng = features(rows, 3, seed)
    return X.assign(y=np.where(X["x0"] + 0.7 * rng.normal(size=rows) > 0, "yes", "no"))


def X_and_y(frame):
    frame = frame.dropna(subset="y")
    return frame.drop(columns="y"), frame["y"]


def customers(rows=300, seed=0):
    """Return a table with categories, missing values, an identifier and a rare class."""
    frame, rng = features(rows, 2, seed)
    frame["city"] = rng.choice(["Köln", "Oslo", "Bern"], rows)
    risk = 2 * frame["x0"] + 2 * (frame["city"] == "Oslo") + rng.normal(size=rows)
    frame["y"] = np.where(risk > 2.8, "left", "stayed")
    frame.loc[::11, "x1"] = frame.loc[::13, "city"] = None
    return frame.assign(customer_id=[f"c{n}" for n in range(rows)])


def drifting(rows=1200, seed=0):
    """Return unsorted rows in which each week has a level that no earlier week predicts."""
    frame, rng = features(rows, 2, seed)
    day = rng.integers(0, 280, rows)
    frame["date"] = (pd.Timestamp("2023-01-02") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    return frame.assign(y=frame["x0"] + rng.normal(size=40)[day // 7] + 0.3 * rng.normal(size=rows))
