"""The reference engine: a new model, compile and fit for every configuration."""

import math
from typing import Any

from tuneworth.core.records import Record
from tuneworth.core.spaces import Params
from tuneworth.data.dataset import Array
from tuneworth.nn.draws import Draws
from tuneworth.nn.network import build_network, keras, make_optimizer, tf
from tuneworth.nn.problem import Problem

PREDICTION_ROWS = 4096


class ReferenceEngine:
    def __init__(self, problem: Problem, settings: Record) -> None:
        self.problem, self.settings = problem, settings
        self.X, self.y = tf.constant(problem.X), tf.constant(problem.y[:, None])
        self.model: Any = None

    def prepare(self, params: Params) -> None:
        keras.backend.clear_session()

    def fit(self, params: Params, draws: Draws) -> None:
        self.model = build_network(
            self.problem.X.shape[1],
            self.settings["input_width"],
            params["hidden_layers"],
            params["activation"],
            params["dropout"],
            draws.seed,
        )
        self.model.set_weights(draws.weights)
        optimizer = make_optimizer(params["optimizer"], params.get("learning_rate"))
        self.model.compile(optimizer, params["loss"])
        epochs, rows = draws.order.shape
        size = self.settings["batch_size"]
        batches = (
            tf.data.Dataset.from_tensor_slices(draws.order)
            .flat_map(lambda epoch: tf.data.Dataset.from_tensor_slices(epoch).batch(size))
            .map(lambda batch: (tf.gather(self.X, batch), tf.gather(self.y, batch)))
        )
        steps = math.ceil(rows / size)
        self.model.fit(batches, epochs=epochs, steps_per_epoch=steps, shuffle=False, verbose=0)

    def predict(self, start: int) -> Array:
        rows = self.problem.X[start:]
        probabilities: Array = self.model.predict(rows, batch_size=PREDICTION_ROWS, verbose=0)
        return probabilities[:, 0]

    def weights(self) -> list[Array]:
        return list(self.model.get_weights())
