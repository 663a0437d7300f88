"""Tables on which a random split is optimistic, and one on which it is not."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from sample_tables import plan_entry
from tuneworth.data.splits import k_fold_splits
from tuneworth.sources.arrays import save_dataset
from tuneworth.sources.preparation import prepare

ROWS = 480
START = pd.Timestamp("2021-03-01")


def noise(rng, columns, rows=ROWS):
    return pd.DataFrame(rng.normal(size=(rows, len(columns))).round(3), columns=list(columns))


def patients(name="patient_id", spell=int):
    """Six visits each. The features tell patients apart, and say nothing about the label."""
    rng = np.random.default_rng(0)
    who = rng.permutation(ROWS) % 80
    frame = noise(rng, "abc", 80).iloc[who].reset_index(drop=True) + noise(rng, "abc") / 20
    label = rng.choice(["ill", "well"], 80)[who]
    return frame.round(3).assign(**{name: list(map(spell, who))}, y=label), who


def walk(**time):
    rng = np.random.default_rng(1)
    frame = noise(rng, "a").assign(**time or {"when": pd.date_range(START, periods=ROWS)})
    return frame.assign(y=frame["a"] + rng.normal(size=ROWS).cumsum())


def ordinary(seed=0):
    rng = np.random.default_rng(seed)
    frame = noise(rng, "ab")
    return frame.assign(y=frame["a"] + rng.normal(size=ROWS)), rng


def prepared(folder, frame, test=None, **entry):
    """The dataset and its notes, which are saved too."""
    frame.to_csv(folder / "t.csv", index=False)
    if test is not None:
        test.to_csv(folder / "test.csv", index=False)
        entry["test_path"] = str(folder / "test.csv")
    task = "regression" if frame["y"].dtype.kind == "f" else "classification"
    entry |= {"path": str(folder / "t.csv"), "target": "y", "task": task}
    planned = plan_entry(entry, output_dir=str(folder / "results"))
    dataset, notes = prepare(planned)
    save_dataset(dataset, planned.folder, notes)
    return dataset, notes, planned


def forest_auc(dataset):
    folds = k_fold_splits(dataset, 4, seed=0)
    forest = RandomForestClassifier(20, random_state=0)
    return cross_val_score(forest, dataset.X, dataset.y, cv=folds, scoring="roc_auc").mean()
