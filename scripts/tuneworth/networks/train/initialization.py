"""This module draws a network's initial weights and the order of its training rows.

Both are drawn with NumPy from the network's seed, so that the two engines get the same ones.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from tuneworth.core.seeds import derive_seed
from tuneworth.data.dataset import Array
from tuneworth.networks.settings import Configuration, NetworkParams, TrainingSettings
from tuneworth.networks.train.split_data import SplitData


@dataclass(frozen=True)
class Initialization:
    """An initialization holds a network's seed and the random values that are drawn from it."""

    seed: int
    weights: list[Array]  # These are each layer's kernel and bias, as in Model.get_weights.
    # This has one permutation of the training rows for each epoch, without the validation rows.
    order: Array


def network_seed(settings: TrainingSettings, network: Configuration) -> int:
    """Derive a network's seed from the study's seed, the dataset's name and the hyperparameters."""
    return derive_seed(settings.seed, "network", settings.dataset.name, network.as_json())


def draw_initialization(
    data: SplitData, settings: TrainingSettings, network: NetworkParams
) -> Initialization:
    """Draw a network's initial weights, and the order of the training rows in each epoch."""
    seed = network_seed(settings, network)
    rng = np.random.default_rng(seed)
    widths = [data.X.shape[1], settings.input_width, *network.hidden_layers, data.n_outputs]
    weights: list[Array] = []
    for inputs, units in itertools.pairwise(widths):
        limit = math.sqrt(6 / (inputs + units))  # This is Glorot uniform, the default in Keras.
        kernel = (2 * rng.random((inputs, units), dtype=np.float32) - 1) * limit
        weights += [kernel, np.zeros(units, np.float32)]
    rows, _ = data.validation_split(network.validation_split)
    epochs = network.epochs or settings.epochs
    order = np.array([rng.permutation(rows) for _ in range(epochs)], dtype=np.int32)
    return Initialization(seed, weights, order)
