"""This module configures TensorFlow, and builds the paper's network as a Keras model.

Other modules import `keras` and `tf` from here, so that the configuration always comes first.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

os.environ["KERAS_BACKEND"] = "tensorflow"  # This overrides the backend in the user's keras.json.

import keras
import tensorflow as tf

__all__ = ["build_network", "keras", "make_optimizer", "tf"]

# Each job uses one thread, so that the order of floating-point sums, and with it the result, does
# not depend on the number of cores. Several jobs run in parallel instead.
with suppress(RuntimeError):  # TensorFlow raises this if the caller has already initialised it.
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)


def build_network(
    n_features: int,
    input_width: int,
    hidden_layers: Sequence[int],
    activation: str = "linear",
    dropout: float = 0.0,
    seed: int = 0,
) -> Any:
    """Return the network with all its weights set to zero, for the caller to initialise."""

    def dense(units: int, activation: str) -> Any:
        return keras.layers.Dense(units, activation, kernel_initializer="zeros")

    layers = [keras.Input((n_features,)), dense(input_width, "relu")]
    for depth, units in enumerate(hidden_layers):
        layers += [dense(units, activation), keras.layers.Dropout(dropout, seed=seed ^ depth)]
    return keras.Sequential([*layers, dense(1, "sigmoid")])


def make_optimizer(name: str, learning_rate: float | None = None) -> Any:
    """Return a new Keras optimizer, with its default learning rate unless one is given."""
    config = {} if learning_rate is None else {"learning_rate": learning_rate}
    return keras.optimizers.get({"class_name": name, "config": config})
