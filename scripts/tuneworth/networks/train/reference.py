"""The reference engine trains each network with plain Keras: it builds, compiles and fits it."""

import math
import time
from typing import Any

from tuneworth.data.dataset import Array
from tuneworth.networks.settings import NetworkParams, TrainingSettings
from tuneworth.networks.train.initialization import Initialization
from tuneworth.networks.train.network import build_network, keras, make_optimizer, tf
from tuneworth.networks.train.split_data import SplitData

PREDICTION_ROWS = 4096


class PlainKerasEngine:
    """This engine builds a new Keras model for every network, and calls `Model.fit`."""

    def __init__(self, data: SplitData, settings: TrainingSettings) -> None:
        self.data = data
        self.settings = settings
        self.X = tf.constant(data.X)
        self.y = tf.constant(data.y[:, None])
        self.model: Any = None

    def prepare(self, network: NetworkParams) -> None:
        keras.backend.clear_session()

    def fit(
        self, network: NetworkParams, initialization: Initialization, deadline: float = math.inf
    ) -> None:
        self.model = build_network(
            self.data.X.shape[1],
            self.settings.input_width,
            network.hidden_layers,
            network.activation,
            network.dropout,
            initialization.seed,
        )
        self.model.set_weights(initialization.weights)
        optimizer = make_optimizer(network.optimizer, network.learning_rate)
        self.model.compile(optimizer, network.loss)
        epochs, n_rows = initialization.order.shape
        batch_size = self.settings.batch_size
        batches = (
            tf.data.Dataset.from_tensor_slices(initialization.order)
            .flat_map(lambda epoch: tf.data.Dataset.from_tensor_slices(epoch).batch(batch_size))
            .map(lambda batch: (tf.gather(self.X, batch), tf.gather(self.y, batch)))
        )
        steps_per_epoch = math.ceil(n_rows / batch_size)

        def check_deadline(batch: int, logs: Any = None) -> None:
            if time.perf_counter() > deadline:
                raise TimeoutError

        deadline_callback = keras.callbacks.LambdaCallback(on_train_batch_end=check_deadline)
        self.model.fit(
            batches,
            epochs=epochs,
            steps_per_epoch=steps_per_epoch,
            shuffle=False,
            verbose=0,
            callbacks=[deadline_callback],
        )

    def predict(self, first_row: int) -> Array:
        X = self.data.X[first_row:]
        probabilities: Array = self.model.predict(X, batch_size=PREDICTION_ROWS, verbose=0)
        return probabilities[:, 0]

    def weights(self) -> list[Array]:
        return list(self.model.get_weights())
