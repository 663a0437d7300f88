"""Small prepared datasets and settings for the network study's tests."""

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine

from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column, PreparationNotes
from tuneworth.networks.settings import NetworkParams, TrainingSettings
from tuneworth.sources.arrays import save_dataset

SETTINGS = TrainingSettings(
    dataset={"name": "cancer", "checksum": ""},
    seed=0,
    split_seed=7,
    test_size=0.25,
    epochs=2,
    batch_size=128,
    input_width=16,
    engine="fast",
)
PARAMS = {
    "hidden_layers": [8],
    "optimizer": "sgd",
    "loss": "binary_crossentropy",
    "activation": "tanh",
    "dropout": 0.0,
    "validation_split": 0.3,
}


NETWORK = NetworkParams(**PARAMS)


def save_cancer(folder, **changes):
    """The malignant tumours, class 0, are the rarer and so the positive class."""
    X, y = load_breast_cancer(return_X_y=True)
    columns = [Column(name=f"x{number}", kind="number") for number in range(X.shape[1])]
    fields = {"X": X, "y": y, "columns": columns, "labels": ["malignant", "benign"], "positive": 0}
    dataset = Dataset(task="classification", **fields | changes)
    save_dataset(dataset, folder, PreparationNotes())
    return dataset


def save_task(folder, task, weighted=False, **changes):
    """Save a binary, a multiclass or a regression dataset, and return it."""
    load = {"binary": load_breast_cancer, "multiclass": load_wine, "regression": load_diabetes}[
        task
    ]
    X, y = load(return_X_y=True)
    fields = {
        "X": X,
        "y": y,
        "task": "regression" if task == "regression" else "classification",
        "columns": [Column(name=f"x{number}", kind="number") for number in range(X.shape[1])],
        "labels": [] if task == "regression" else np.unique(y).tolist(),
        "positive": 1 if task == "binary" else None,
        "weights": np.random.default_rng(0).uniform(1, 50, len(y)) if weighted else None,
    }
    dataset = Dataset(**fields | changes)
    save_dataset(dataset, folder, PreparationNotes())
    return dataset


def flatten(weights):
    return np.concatenate([weight.ravel() for weight in weights]).astype(float)
