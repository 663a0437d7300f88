"""The reference engine: a new model, compile and fit for every configuration."""

import math
import time
from typing import Any

from tuneworth.data.dataset import Array
from tuneworth.networks.settings import Configuration, TrainingSettings
from tuneworth.networks.train.network import build_network, keras, make_optimizer, tf
from tuneworth.networks.train.problem import NetworkProblem
from tuneworth.networks.train.random_start import RandomStart

PREDICTION_ROWS = 4096


class ReferenceEngine:
    def __init__(self, problem: NetworkProblem, settings: TrainingSettings) -> None:
        self.problem, self.settings = problem, settings
        self.X, self.y = tf.constant(problem.X), tf.constant(problem.y[:, None])
        self.model: Any = None

    def prepare(self, network: Configuration) -> None:
        keras.backend.clear_session()

    def fit(self, network: Configuration, start: RandomStart, deadline: float = math.inf) -> None:
        self.model = build_network(
            self.problem.X.shape[1],
            self.settings.input_width,
            network.hidden_layers,
            network.activation,
            network.dropout,
            start.seed,
        )
        self.model.set_weights(start.weights)
        optimizer = make_optimizer(network.optimizer, network.learning_rate)
        self.model.compile(optimizer, network.loss)
        epochs, rows = start.order.shape
        size = self.settings.batch_size
        batches = (
            tf.data.Dataset.from_tensor_slices(start.order)
            .flat_map(lambda epoch: tf.data.Dataset.from_tensor_slices(epoch).batch(size))
            .map(lambda batch: (tf.gather(self.X, batch), tf.gather(self.y, batch)))
        )
        steps = math.ceil(rows / size)

        def keep_time(batch: int, logs: Any = None) -> None:
            if time.perf_counter() > deadline:
                raise TimeoutError

        clock = keras.callbacks.LambdaCallback(on_train_batch_end=keep_time)
        self.model.fit(
            batches,
            epochs=epochs,
            steps_per_epoch=steps,
            shuffle=False,
            verbose=0,
            callbacks=[clock],
        )

    def predict(self, start: int) -> Array:
        rows = self.problem.X[start:]
        probabilities: Array = self.model.predict(rows, batch_size=PREDICTION_ROWS, verbose=0)
        return probabilities[:, 0]

    def weights(self) -> list[Array]:
        return list(self.model.get_weights())
