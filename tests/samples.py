"""Small datasets and settings for tests that call the library directly."""

import numpy as np

from tuneworth.core.struct import Struct
from tuneworth.data.dataset import Dataset
from tuneworth.data.summary import Column
from tuneworth.models.catalog import built_in_algorithms
from tuneworth.models.settings import OwnAlgorithm
from tuneworth.search.spaces import parse_space
from tuneworth.tuning.settings import ReplicateSettings

ALGORITHMS = built_in_algorithms()
PAPER_METRICS = {
    "classification": ["accuracy", "balanced_accuracy", "f1_macro"],
    "regression": ["r2", "adjusted_r2", "complement_rmse"],
}


def as_dataset(X, y, task):
    columns = [Column(name=f"x{index}", kind="number") for index in range(X.shape[1])]
    if task == "regression":
        return Dataset(X, y.astype(float), task, columns, [])
    labels, codes = np.unique(y, return_inverse=True)
    return Dataset(X, codes, task, columns, labels.tolist(), 1 if len(labels) == 2 else None)


def awkward_dataset(task, seed, rows=None):
    """Ties, a constant and a repeated column, and for odd seeds a class of two rows."""
    rng = np.random.default_rng(seed)
    rows = rows or int(rng.integers(40, 260))
    X = np.column_stack([rng.normal(size=(rows, 2)), rng.integers(0, 3, (rows, 3)), np.ones(rows)])
    X = np.column_stack([X, X[:, 2]])
    signal = X[:, 0] + X[:, 2] * X[:, 3] + rng.normal(scale=0.7, size=rows)
    if task == "regression":
        return as_dataset(X, signal.round(1 if seed % 2 else 6), task)
    y = np.digitize(signal, [0, 2] if seed % 2 else [1]) * 2
    if seed % 2:
        y[:2] = 1
    return as_dataset(X, y, task)


def settings_for(algorithm, **changes):
    return ReplicateSettings(
        seed=0,
        dataset={"name": "sample", "checksum": ""},
        algorithm=algorithm,
        arm="bayesian",
        trials=3,
        folds=3,
        test_size=0.3,
        scaler="minmax",
        metrics=PAPER_METRICS[algorithm.task],
        engine="fast",
        memory_limit_gb=16,
    ).but(**changes)


def with_few_trees(algorithm, space="space", most=25):
    dimensions = getattr(algorithm, space)
    few = {"n_estimators": {"int": [2, most]}} if "n_estimators" in dimensions else {}
    return algorithm.but(space=dimensions | few)


def space_of(declared):
    """A space from its form in a config."""
    return parse_space(OwnAlgorithm(space=declared).space)


def results_only(value):
    """A record without its times and the paths that it took."""
    if isinstance(value, Struct):
        return results_only(value.as_json())
    if isinstance(value, list):
        return [results_only(item) for item in value]
    if isinstance(value, dict):
        kept = [key for key in value if not key.endswith(("seconds", "overhead", "paths"))]
        return {key: results_only(value[key]) for key in kept}
    return value
