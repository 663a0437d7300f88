"""Rough seconds and memory of the network study's work, on one core of an AMD EPYC."""

import itertools
import math
import statistics
from collections.abc import Sequence

from tuneworth.data.settings import PlannedDataset
from tuneworth.models.forests import forest_mb
from tuneworth.networks.settings import NetworkSettings

COMPILE_SECONDS = 6.0
START_SECONDS = 7.0  # importing TensorFlow and scikit-learn
# Plain Keras keeps some memory of every model, so a job of the reference engine stays short.
REFERENCE_MODELS_PER_JOB = 200

# Seconds for a model, for a weight in a step, and for a weight and a row.
_ENGINES = {"fast": (0.003, 3e-9, 1.0e-10), "reference": (1.5, 4e-8, 1.5e-10)}
# Each classifier of Tables IV and V, with a guess at its seconds for a cell of the training matrix.
BASELINES = {
    "SVM (linear kernel)": 3e-7,
    "SVM (polynomial kernel)": None,
    "SVM (RBF kernel)": None,
    "Naive Bayes": 2e-8,
    "Logistic regression": 5e-8,
    "Decision tree": 4e-6,
    "Random forest": 1.3e-5,
    "Gradient boosting": 3e-5,
    "AdaBoost": 6e-6,
}


def network_seconds(
    dataset: PlannedDataset, nn: NetworkSettings, hidden_layers: Sequence[int]
) -> float:
    widths = [dataset.features, nn.input_width, *hidden_layers, 1]
    weights = sum(inputs * units for inputs, units in itertools.pairwise(widths))
    splits = nn.space.validation_split
    training_part = dataset.rows * (1 - nn.test_size)
    rows = training_part * (1 - sum(splits) / len(splits))
    steps = nn.epochs * math.ceil(rows / nn.batch_size)
    per_model, per_step, per_row = _ENGINES[nn.engine]
    batch = min(nn.batch_size, training_part)
    return float(per_model + steps * weights * (per_step + batch * per_row))


def keras_overhead(dataset: PlannedDataset, nn: NetworkSettings) -> float:
    """What a network of the space takes in plain Keras beyond its time in this run's engine."""
    plain = nn.but(engine="reference")
    return statistics.mean(
        network_seconds(dataset, plain, layers) - network_seconds(dataset, nn, layers)
        for layers in nn.space.hidden_layers
    )


def search_seconds(uses_optuna: bool, evaluations: int) -> float:
    """The search's own time, with the results at hand."""
    return evaluations * (0.003 + 2e-5 * evaluations if uses_optuna else 2e-4)


def baseline_seconds(
    dataset: PlannedDataset, nn: NetworkSettings, model: str, sampling: str
) -> float:
    rows = dataset.rows * (1 - nn.test_size) * (1.7 if sampling == "oversampling" else 0.4)
    per_cell = BASELINES[model]
    if per_cell is not None:
        return float(0.1 + per_cell * rows * dataset.features)
    rows = min(rows, nn.svm_max_rows)
    return float(0.1 + 1e-9 * dataset.features * rows * (rows + 2 * dataset.rows * nn.test_size))


def memory_mb(dataset: PlannedDataset, nn: NetworkSettings, graphs: int, models: int) -> int:
    """A job that trains no network loads no TensorFlow."""
    kept = 60 * graphs if nn.engine == "fast" else 3 * models
    return (1100 if models else 300) + 32 * dataset.rows * dataset.features // 10**6 + kept


def baseline_memory_mb(dataset: PlannedDataset) -> int:
    """Oversampling nearly doubles the data."""
    forest = forest_mb("sklearn.ensemble.RandomForestClassifier", dataset.rows, classes=2)
    return 500 + int(64 * dataset.rows * dataset.features / 1e6 + forest)
