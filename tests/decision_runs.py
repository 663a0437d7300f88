"""A decision made in this process, by the function that every door calls."""

import pickle
import subprocess
import sys
import time
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
from tuneworth.decisions.analysis.results import read_decisions
from tuneworth.decisions.decide import decide_dataset
from tuneworth.decisions.sections.answer import answer
from tuneworth.decisions.sections.decision import list_failures
from tuneworth.decisions.sections.limits import list_limits
from tuneworth.decisions.train.job import JobResources

from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare


class Decide:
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
        decide_dataset(self.plan, "t", JobResources(cores, time.time()))
        (decided,) = read_decisions(self.plan)
        self.decision = decided.decision
        below = [*list_limits([decided]).findings, *list_failures([decided]).findings]
        self.answer = answer(decided).sentences + below

    def save_model(self):
        return self.plan.model("t")

    def model(self):
        return joblib.load(self.save_model())

    def predictions(self, step):
        lines = pd.read_csv(self.plan.folder("t") / "predictions.csv")
        return lines[lines["step"] == step].reset_index(drop=True)

    def trials(self, algorithm):
        (work,) = (one for one in self.plan.algorithms["t"] if one.learner.name == algorithm)
        return [trial for _, trial in work.stored()]


def without_tuneworth(model, new, method="predict"):
    """A saved model's output for these rows, in a process that cannot import the package."""
    program = (
        "import sys, pickle, joblib; sys.modules['tuneworth'] = None\n"
        "method = getattr(joblib.load(sys.argv[1]), sys.argv[2])\n"
        "pickle.dump(method(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)"
    )
    command = [sys.executable, "-c", program, model, method]
    return pickle.loads(subprocess.check_output(command, input=pickle.dumps(new)))


def features(rows, columns=3, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(rng.normal(size=(rows, columns))).add_prefix("x").round(4), rng


def customers(rows=300, seed=0):
    """Categories, gaps, an identifier, and a rare class that depends on the city."""
    frame, rng = features(rows, 2, seed)
    frame["city"] = rng.choice(["Köln", "Oslo", "Bern"], rows)
    risk = 2 * frame["x0"] + 2 * (frame["city"] == "Oslo") + rng.normal(size=rows)
    frame["y"] = np.where(risk > 2.8, "left", "stayed")
    frame.loc[::11, "x1"] = frame.loc[::13, "city"] = None
    return frame.assign(customer_id=[f"c{n}" for n in range(rows)])


def drifting(rows=1200, seed=0):
    """Each week has a level of its own, which no earlier one foretells. Rows are unsorted."""
    frame, rng = features(rows, 2, seed)
    day = rng.integers(0, 280, rows)
    frame["date"] = (pd.Timestamp("2023-01-02") + pd.to_timedelta(day, "D")).strftime("%Y-%m-%d")
    return frame.assign(y=frame["x0"] + rng.normal(size=40)[day // 7] + 0.3 * rng.normal(size=rows))
