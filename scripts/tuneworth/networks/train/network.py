"""This module configures TensorFlow, and builds the paper's network as a Keras model.

Other modules import `keras` and `tf` from here, so that the configuration always comes first.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

os.environ["KERAS_BACKEND"] = "tensorflow"  # This overrides the backend in the user's keras.json.

import keras
import tensorflow as tf

from tuneworth.data.dataset import Array
from tuneworth.networks.settings import CROSSENTROPIES, NetworkParams, TrainingSettings
from tuneworth.networks.train.split_data import SplitData

__all__ = [
    "build_network",
    "clock",
    "keras",
    "loss_name",
    "make_optimizer",
    "network_with_weights",
    "tf",
]

# Each job uses one thread, so that the order of floating-point sums, and with it the result, does
# not depend on the number of cores. Several jobs run in parallel instead.
with suppress(RuntimeError):  # TensorFlow raises this if the caller has already initialised it.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)

# Training is timed in CPU seconds, which other jobs on the machine do not inflate. They would miss
# the work of a GPU, so the wall clock is used if there is one.
clock = time.perf_counter if tf.config.list_physical_devices("GPU") else time.process_time


def build_network(
    data: SplitData,
    input_width: int,
    hidden_layers: Sequence[int],
    activation: str = "linear",
    dropout: float = 0.0,
    seed: int = 0,
) -> Any:
    """Return the network with all its weights set to zero, for the caller to initialise."""

    def dense(units: int, activation: str) -> Any:
        return keras.layers.Dense(units, activation, kernel_initializer="zeros")

    layers = [keras.Input(data.X.shape[1:]), dense(input_width, "relu")]
    for depth, units in enumerate(hidden_layers):
        layers += [dense(units, activation), keras.layers.Dropout(dropout, seed=seed ^ depth)]
    return keras.Sequential([*layers, dense(data.n_outputs, data.output_activation)])


def network_with_weights(
    data: SplitData,
    settings: TrainingSettings,
    network: NetworkParams,
    weights: list[Array],
    seed: int = 0,
) -> Any:
    """Return the network with these hyperparameters and weights. `seed` is that of its dropout."""
    model = build_network(
        data, settings.input_width, network.hidden_layers, network.activation, network.dropout, seed
    )
    model.set_weights(weights)
    return model


def loss_name(name: str, n_outputs: int) -> str:
    """Return the name of a loss in Keras, which has a cross-entropy for each number of classes."""
    if name not in CROSSENTROPIES:
        return name
    return "categorical_crossentropy" if n_outputs > 1 else "binary_crossentropy"


def make_optimizer(name: str, learning_rate: float | None = None) -> Any:
    """Return a new Keras optimizer, with its default learning rate unless one is given."""
    config = {} if learning_rate is None else {"learning_rate": learning_rate}
    return keras.optimizers.get({"class_name": name, "config": config})
