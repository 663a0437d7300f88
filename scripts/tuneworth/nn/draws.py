"""What chance decides in a training, drawn outside TensorFlow so that both engines share it."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from tuneworth.core.records import Record
from tuneworth.core.seeds import derive_seed
from tuneworth.core.spaces import Params
from tuneworth.data.dataset import Array
from tuneworth.nn.problem import Problem


@dataclass(frozen=True)
class Draws:
    seed: int
    weights: list[Array]  # each layer's kernel and bias, as in Model.get_weights
    order: Array  # for each epoch, the rows to fit; validation rows begin where these end


def network_seed(settings: Record, params: Params) -> int:
    return derive_seed(settings["seed"], "network", settings["dataset"]["name"], params)


def draw(problem: Problem, settings: Record, params: Params) -> Draws:
    seed = network_seed(settings, params)
    rng = np.random.default_rng(seed)
    widths = [problem.X.shape[1], settings["input_width"], *params["hidden_layers"], 1]
    weights: list[Array] = []
    for inputs, units in itertools.pairwise(widths):
        limit = math.sqrt(6 / (inputs + units))  # Glorot's uniform, Keras' default
        kernel = (2 * rng.random((inputs, units), dtype=np.float32) - 1) * limit
        weights += [kernel, np.zeros(units, np.float32)]
    rows = problem.validation_start(params["validation_split"])
    order = np.array([rng.permutation(rows) for _ in range(settings["epochs"])], dtype=np.int32)
    return Draws(seed, weights, order)
