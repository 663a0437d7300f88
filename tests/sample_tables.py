"""A small table with every kind of column, and a way to read files as the workflow does."""

from pathlib import Path

import numpy as np
import pandas as pd

from tuneworth.pipeline.config import load_config
from tuneworth.pipeline.plan import make_plan
from tuneworth.sources.planning import plan_dataset
from tuneworth.sources.preparation import prepare
from tuneworth.store.libraries import Environment


def customers(rows=60):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "âge": rng.integers(18, 60, rows),
            "spend": rng.uniform(5, 4000, rows).round(2),
            "city": rng.choice(["Zürich", "São Paulo", "Paris, TX"], rows),
            "member": rng.random(rows) < 0.5,
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(0, 300, rows), "D"),
            "Churned": np.where(rng.random(rows) < 0.3, "yes", "no"),
        }
    )
    frame.loc[3, "spend"] = frame.loc[5, "city"] = frame.loc[7, "joined"] = None
    return frame


def plan(tuning=(), nn=(), **settings):
    """The planned datasets, and the config as planning leaves it."""
    tuning = tuning if isinstance(tuning, dict) else {"datasets": list(tuning)}
    made = make_plan({"tuning": tuning, "nn": {"datasets": list(nn)}, **settings}, [Path("unread")])
    return made.datasets, made.config


def plan_entry(entry, **settings):
    return plan_dataset("t", load_config({"datasets": {"t": entry}, **settings}), Environment())


def read(path, **options):
    entry = {"path": str(path), "target": "Churned", "task": "classification"} | options
    return prepare(plan_entry(entry))


def read_frame(frame, folder, **options):
    frame.to_csv(path := Path(folder, "t.csv"), index=False)
    return read(path, **options)
