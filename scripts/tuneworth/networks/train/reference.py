"""The reference engine trains each network with plain Keras: it builds, compiles and fits it."""

import math
import time
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.networks.settings import NetworkParams, TrainingSettings
from tuneworth.networks.train.engine import AfterEpoch
from tuneworth.networks.train.initialization import draw_initialization
from tuneworth.networks.train.network import (
    keras,
    loss_name,
    make_optimizer,
    network_with_weights,
    tf,
)
from tuneworth.networks.train.split_data import SplitData

PREDICTION_ROWS = 4096


class PlainKerasEngine:
    """This engine builds a new Keras model for every network, and calls `Model.fit`."""

    def __init__(self, data: SplitData, settings: TrainingSettings) -> None:
        self.data = data
        self.settings = settings
        arrays = data.X, data.targets, data.sample_weight
        self.tensors = [tf.constant(array) for array in arrays if array is not None]
        self.model: Any = None

    def prepare(self, network: NetworkParams) -> None:
        keras.backend.clear_session()

    def fit(self, network: NetworkParams, deadline: float, after_epoch: AfterEpoch) -> None:
        initialization = draw_initialization(self.data, self.settings, network)
        self.model = network_with_weights(
            self.data, self.settings, network, initialization.weights, initialization.seed
        )
        optimizer = make_optimizer(network.optimizer, network.learning_rate)
        self.model.compile(optimizer, loss_name(network.loss, self.data.n_outputs))
        epochs, n_rows = initialization.order.shape
        batch_size = network.batch_size or self.settings.batch_size
        batches = (
            tf.data.Dataset.from_tensor_slices(initialization.order)
            .flat_map(lambda epoch: tf.data.Dataset.from_tensor_slices(epoch).batch(batch_size))
            .map(lambda batch: tuple(tf.gather(tensor, batch) for tensor in self.tensors))
        )
        self.model.fit(
            batches,
            epochs=epochs,
            steps_per_epoch=math.ceil(n_rows / batch_size),
            shuffle=False,
            verbose=0,
            callbacks=[stopping_callback(self.model, deadline, after_epoch)],
        )

    def predict(self, first_row: int, end: int | None = None) -> Array:
        return self.data.as_predictions(predict_in_batches(self.model, self.data.X[first_row:end]))

    def weights(self) -> list[Array]:
        """Return each layer's kernel and bias."""
        return list(self.model.get_weights())

    def keras_model(self, network: NetworkParams) -> Any:
        return network_with_weights(self.data, self.settings, network, self.weights())


def stopping_callback(model: Any, deadline: float, after_epoch: AfterEpoch) -> Any:
    """Return a Keras callback that enforces the deadline, and stops when `after_epoch` says so."""

    def check_deadline(batch: int, logs: Any = None) -> None:
        if time.perf_counter() > deadline:
            raise TimeoutError

    def end_epoch(epoch: int, logs: Any = None) -> None:
        model.stop_training = after_epoch()

    return keras.callbacks.LambdaCallback(on_train_batch_end=check_deadline, on_epoch_end=end_epoch)


def predict_in_batches(model: Any, X: Array) -> Array:
    """Return what `Model.predict` does, without building its input pipeline after every epoch."""
    starts = range(0, len(X), PREDICTION_ROWS)
    return np.concatenate(
        [model.predict_on_batch(X[start : start + PREDICTION_ROWS]) for start in starts]
    )
