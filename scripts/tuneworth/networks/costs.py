"""These functions estimate the time and memory that the network study's work needs.

The estimates are rough, and are for one core of an AMD EPYC processor.
"""

import itertools
import math
import statistics
from collections.abc import Sequence

from tuneworth.models.catalog import default_fit_cost
from tuneworth.models.costs import data_mb, fitted_model_mb
from tuneworth.networks.settings import Configuration, NetworkSettings, SearchSettings
from tuneworth.sources.settings import PlannedDataset

COMPILE_SECONDS = 6.0
START_SECONDS = 7.0  # A job needs this long to import TensorFlow and scikit-learn.
# Keras keeps some memory for every model, so a job of the reference engine trains only this many.
REFERENCE_MODELS_PER_JOB = 200

# Nothing is known of the user's own model, so it is taken to cost as much as these hidden layers.
OWN_MODEL_LAYERS = (100,)
# For the same epochs, a search with a pruner tries about this many times as many networks.
PRUNED_TRIALS = 4

# Each engine has three costs in seconds: per model, per weight in each optimizer step, and per
# weight for each row of a batch.
_ENGINE_SECONDS = {"fast": (0.003, 3e-9, 1.0e-10), "reference": (1.5, 4e-8, 1.5e-10)}
# These are the classifiers of the paper's Tables IV and V, with their entries in algorithms.yaml.
BASELINES = {
    "SVM (linear kernel)": "LinearSVM",
    "SVM (polynomial kernel)": "SVM",
    "SVM (RBF kernel)": "SVM",
    "Naive Bayes": "GaussianNB",
    "Logistic regression": "Linear",
    "Decision tree": "DecisionTree",
    "Random forest": "RandomForest",
    "Gradient boosting": "GradientBoosting",
    "AdaBoost": "AdaBoost",
}


def architectures(nn: NetworkSettings) -> list[tuple[int, ...]]:
    """Return the hidden layers of each architecture in the search space."""
    return [OWN_MODEL_LAYERS] if nn.model else list(map(tuple, nn.space.levels["hidden_layers"]))


def network_seconds(
    dataset: PlannedDataset, nn: NetworkSettings, hidden_layers: Sequence[int]
) -> float:
    """Estimate the seconds that training one network with these hidden layers takes."""
    widths = [dataset.features, nn.input_width, *hidden_layers, 1]
    n_weights = sum(inputs * units for inputs, units in itertools.pairwise(widths))
    validation_splits = nn.space.validation_split or [Configuration().validation_split]
    batch_size = statistics.harmonic_mean(nn.space.batch_size or [nn.batch_size])
    non_test_rows = dataset.rows * (1 - nn.test_size)
    training_rows = non_test_rows * (1 - sum(validation_splits) / len(validation_splits))
    steps = nn.mean_epochs * math.ceil(training_rows / batch_size)
    per_model, per_step, per_row = _ENGINE_SECONDS[nn.engine]
    batch_size = min(batch_size, non_test_rows)
    return float(per_model + steps * n_weights * (per_step + batch_size * per_row))


def keras_overhead(dataset: PlannedDataset, nn: NetworkSettings) -> tuple[float, float]:
    """Estimate how many seconds longer plain Keras takes than this run's engine.

    Return the seconds for each network, and for each epoch. The second is the mean over the
    architectures of the search space.
    """
    reference = nn.but(engine="reference")
    in_full = statistics.mean(
        network_seconds(dataset, reference, layers) - network_seconds(dataset, nn, layers)
        for layers in architectures(nn)
    )
    per_network = _ENGINE_SECONDS["reference"][0] - _ENGINE_SECONDS[nn.engine][0]
    return per_network, (in_full - per_network) / nn.mean_epochs


def expected_trials(search: SearchSettings) -> int:
    """Estimate the number of networks that one repeat of a search tries, pruned ones included."""
    factor = PRUNED_TRIALS if search.prunes else 1
    return min(factor * search.budget, math.prod(map(len, search.space.values())))


def search_seconds(uses_optuna: bool, n_trials: int) -> float:
    """Estimate the seconds that a search takes to propose its trials, without any training."""
    per_trial = 0.003 + 2e-5 * n_trials if uses_optuna else 2e-4
    return n_trials * per_trial


def baseline_max_rows(nn: NetworkSettings, model: str) -> int | None:
    """Return the limit on a baseline's training rows. Only the slow kernel SVMs have one."""
    return nn.svm_max_rows if BASELINES[model] == "SVM" else None


def baseline_seconds(
    dataset: PlannedDataset, nn: NetworkSettings, model: str, sampling: str
) -> float:
    """Estimate the seconds that fitting and testing one baseline classifier takes."""
    resampling_factor = 1.7 if sampling == "oversampling" else 0.4
    rows = dataset.rows * (1 - nn.test_size) * resampling_factor
    rows = min(rows, baseline_max_rows(nn, model) or rows)
    cost = default_fit_cost(BASELINES[model])
    return cost.seconds(rows, dataset.features, test_rows=dataset.rows * nn.test_size)


def memory_mb(dataset: PlannedDataset, nn: NetworkSettings, n_graphs: int, n_models: int) -> int:
    """Estimate the peak memory of a job that compiles `n_graphs` and trains `n_models`."""
    libraries = 1100 if n_models else 300  # A job that trains nothing does not import TensorFlow.
    data = int(data_mb(dataset.rows, dataset.features, copies=4))
    retained = 60 * n_graphs if nn.engine == "fast" else 3 * n_models
    return libraries + data + retained


def baseline_memory_mb(dataset: PlannedDataset) -> int:
    """Estimate the peak memory of a job that fits baseline classifiers.

    The estimate allows for a random forest, and for oversampling, which nearly doubles the data.
    """
    forest = fitted_model_mb("sklearn.ensemble.RandomForestClassifier", dataset.rows, classes=2)
    return 500 + int(data_mb(dataset.rows, dataset.features, copies=8) + forest)
