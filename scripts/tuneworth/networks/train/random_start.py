"""A network's seed, initial weights and order of rows, drawn in NumPy for both engines alike."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from tuneworth.core.seeds import derive_seed
from tuneworth.data.dataset import Array
from tuneworth.networks.settings import Configuration, TrainingSettings
from tuneworth.networks.train.problem import NetworkProblem


@dataclass(frozen=True)
class RandomStart:
    seed: int
    weights: list[Array]  # each layer's kernel and bias, as in Model.get_weights
    order: Array  # for each epoch, the rows to fit; validation rows begin where these end


def network_seed(settings: TrainingSettings, network: Configuration) -> int:
    return derive_seed(settings.seed, "network", settings.dataset.name, network.as_json())


def random_start(
    problem: NetworkProblem, settings: TrainingSettings, network: Configuration
) -> RandomStart:
    seed = network_seed(settings, network)
    rng = np.random.default_rng(seed)
    widths = [problem.X.shape[1], settings.input_width, *network.hidden_layers, 1]
    weights: list[Array] = []
    for inputs, units in itertools.pairwise(widths):
        limit = math.sqrt(6 / (inputs + units))  # Glorot's uniform, Keras' default
        kernel = (2 * rng.random((inputs, units), dtype=np.float32) - 1) * limit
        weights += [kernel, np.zeros(units, np.float32)]
    rows = problem.validation_start(network.validation_split)
    order = np.array([rng.permutation(rows) for _ in range(settings.epochs)], dtype=np.int32)
    return RandomStart(seed, weights, order)
