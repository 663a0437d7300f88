"""The paper's network as a Keras model, and TensorFlow's set-up."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

os.environ["KERAS_BACKEND"] = "tensorflow"  # whatever the user's keras.json says

import keras
import tensorflow as tf

__all__ = ["build_network", "keras", "make_optimizer", "tf"]

# One thread a job, so that the number of cores changes no sum's order. Jobs run side by side.
with suppress(RuntimeError):  # an importer has started TensorFlow already
    tf.config.threading.set_intra_op_parallelism_threads(1)
    tf.config.threading.set_inter_op_parallelism_threads(1)
    for gpu in tf.config.list_physical_devices("GPU"):
        tf.config.experimental.set_memory_growth(gpu, True)


def build_network(
    features: int,
    input_width: int,
    hidden_layers: Sequence[int],
    activation: str = "linear",
    dropout: float = 0.0,
    seed: int = 0,
) -> Any:
    """With weights of zero, for the caller to set."""

    def dense(units: int, activation: str) -> Any:
        return keras.layers.Dense(units, activation, kernel_initializer="zeros")

    layers = [keras.Input((features,)), dense(input_width, "relu")]
    for depth, units in enumerate(hidden_layers):
        layers += [dense(units, activation), keras.layers.Dropout(dropout, seed=seed ^ depth)]
    return keras.Sequential([*layers, dense(1, "sigmoid")])


def make_optimizer(name: str, learning_rate: float | None = None) -> Any:
    config = {} if learning_rate is None else {"learning_rate": learning_rate}
    return keras.optimizers.get({"class_name": name, "config": config})
