"""The fast engine trains a network in one XLA-compiled loop, built from Keras' own components.

One graph is compiled for each architecture and optimizer. The other hyperparameters are inputs of
the graph. The shapes of all inputs are the same for every network on a dataset, so the graph is
never compiled again.
"""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.networks.settings import NetworkParams, TrainingSettings
from tuneworth.networks.shards import Graph, Shard
from tuneworth.networks.train.dropout import apply_dropout, fold_in
from tuneworth.networks.train.engine import AfterEpoch
from tuneworth.networks.train.initialization import Initialization, draw_initialization
from tuneworth.networks.train.network import (
    build_network,
    keras,
    loss_name,
    make_optimizer,
    network_with_weights,
    tf,
)
from tuneworth.networks.train.split_data import SplitData
from tuneworth.networks.train.switches import activate, loss_gradient

PREDICTION_ROWS = 2048
# The compiled loop cannot be interrupted, so it returns after each epoch or after this many steps,
# and the time limit is then checked.
_STEPS_AT_ONCE = 500


class CompiledEngine:
    """This engine compiles one training loop for each graph, and reuses it for many networks."""

    def __init__(self, data: SplitData, settings: TrainingSettings) -> None:
        self.data = data
        self.settings = settings
        self.X = tf.constant(data.X)
        self.y = tf.constant(data.targets)
        self.loops: dict[tuple[Graph, int, int], _TrainingLoop] = {}

    def prepare(self, network: NetworkParams) -> None:
        """Select the loop for a network's graph, batch size and number of epochs.

        A new loop is compiled by running it for 0 steps.
        """
        graph = Shard.of(network.as_json()).graph
        batch_size = min(network.batch_size or self.settings.batch_size, self.data.n_train)
        epochs = network.epochs or self.settings.epochs
        key = graph, batch_size, epochs
        if key not in self.loops:
            self.loop = _TrainingLoop(graph, self.data, self.settings.input_width, batch_size)
            no_rows = np.zeros((epochs, 0), np.int32)
            self._steps_of(network, Initialization(0, self.weights(), no_rows))(0, 0)
            self.predict(len(self.data.y) - 1)
            self.predict(0, 1)
            self.loops[key] = self.loop
        self.loop = self.loops[key]

    def fit(self, network: NetworkParams, deadline: float, after_epoch: AfterEpoch) -> None:
        """Train a network in the loop that `prepare` has selected."""
        initialization = draw_initialization(self.data, self.settings, network)
        run_steps = self._steps_of(network, initialization)
        epochs, n_rows = initialization.order.shape
        steps_per_epoch = math.ceil(n_rows / self.loop.batch_size)
        for epoch in range(epochs):
            end_step = (epoch + 1) * steps_per_epoch
            for first_step in range(epoch * steps_per_epoch, end_step, _STEPS_AT_ONCE):
                run_steps(first_step, min(first_step + _STEPS_AT_ONCE, end_step))
                if time.perf_counter() > deadline:
                    raise TimeoutError
            if after_epoch():
                return

    def _steps_of(
        self, network: NetworkParams, initialization: Initialization
    ) -> Callable[[int, int], None]:
        """Return a function that runs a network's training from one step up to another."""
        loop = self.loop
        epochs, n_rows = initialization.order.shape
        # The row order is padded to one shape, whatever the validation split is.
        padded = np.zeros((epochs, self.data.n_train), np.int32)
        padded[:, :n_rows] = initialization.order
        self.activation = np.int32(loop.activations.index(network.activation))
        loss = loop.losses.index(loss_name(network.loss, self.data.n_outputs))
        integers = [n_rows, initialization.seed, loss, self.activation]
        learning_rate = network.learning_rate or loop.default_learning_rate
        # The loop is called many times, so these arrays are converted to tensors only once.
        weights = tf.constant(np.concatenate([weight.ravel() for weight in initialization.weights]))
        order = tf.constant(padded)
        rates = tf.constant([network.dropout, learning_rate], tf.float32)

        def run_steps(first_step: int, end_step: int) -> None:
            arguments = np.array([*integers, first_step, end_step], np.int32)
            loop.train(self.X, self.y, weights, order, arguments, rates)

        return run_steps

    def predict(self, first_row: int, end: int | None = None) -> Array:
        """Return the predictions for the rows from `first_row` up to `end`, or to the last row.

        Each size of chunk is compiled, so there are only two: one that suits the validation rows,
        and one that suits those and the test rows together.
        """
        n_rows = self.data.n_train / 4 + 1 if end else len(self.data.y) * 0.6
        chunk_size = min(PREDICTION_ROWS, math.ceil(n_rows))
        end = end or len(self.data.y)
        chunks = [
            self.loop.predict(self.X, np.int32(offset), self.activation, chunk_size).numpy()
            for offset in range(first_row, end, chunk_size)
        ]
        return self.data.as_predictions(np.concatenate(chunks)[: end - first_row])

    def weights(self) -> list[Array]:
        """Return each layer's kernel and bias, in the order of `Model.get_weights`."""
        return [variable.numpy() for variable in self.loop.variables]

    def keras_model(self, network: NetworkParams) -> Any:
        return network_with_weights(self.data, self.settings, network, self.weights())


class _TrainingLoop:
    """This class holds the variables, the optimizer and the compiled functions of one graph."""

    def __init__(self, graph: Graph, data: SplitData, input_width: int, batch_size: int) -> None:
        self.losses = [loss_name(name, data.n_outputs) for name in graph.losses]
        self.activations = graph.activations
        self.output_activation = data.output_activation
        self.batch_size = batch_size
        self.row_weights = None if data.sample_weight is None else tf.constant(data.sample_weight)
        self.variables = build_network(data, input_width, graph.hidden_layers).trainable_variables
        self.optimizer = make_optimizer(graph.optimizer)
        self.optimizer.build(self.variables)
        self.default_learning_rate = float(self.optimizer.learning_rate)
        # Each optimizer variable starts out filled with one value, so that value can reset it.
        self.initial_optimizer_state = [
            variable.numpy().flat[0] for variable in self.optimizer.variables
        ]
        self.train = tf.function(self._train, jit_compile=True, autograph=False)
        self.predict = tf.function(self._predict, jit_compile=True, autograph=False)

    def _train(self, X: Any, y: Any, weights: Any, order: Any, integers: Any, rates: Any) -> None:
        """Run the training steps from `first_step` up to `end_step`, starting afresh at step 0.

        The scalar arguments are packed into the vectors `integers` and `rates`. `loss` and
        `activation` are indices into the graph's losses and activations.
        """
        n_rows, seed, loss, activation, first_step, end_step = tf.unstack(integers)
        dropout, learning_rate = tf.unstack(rates)
        tf.cond(first_step == 0, lambda: self._reset(weights, learning_rate), lambda: None)
        steps_per_epoch = (n_rows + self.batch_size - 1) // self.batch_size

        def train_step(step: Any) -> list[Any]:
            positions = step % steps_per_epoch * self.batch_size + tf.range(self.batch_size)
            # A short batch is padded by repeating its last row, and the padding gets a weight of 0.
            epoch_start = step // steps_per_epoch * order.shape[1]
            batch = tf.gather(
                tf.reshape(order, [-1]), epoch_start + tf.minimum(positions, n_rows - 1)
            )
            is_real = tf.cast(positions < n_rows, tf.float32)
            row_keys = fold_in(fold_in(seed, step), batch)
            trainable = [variable.value for variable in self.variables]
            with tf.GradientTape() as tape:
                logits = self._logits(tf.gather(X, batch), activation, (dropout, row_keys))
            sample_weight = is_real / tf.reduce_sum(is_real)
            if self.row_weights is not None:
                sample_weight *= tf.gather(self.row_weights, batch)
            logit_gradient = loss_gradient(
                self.losses,
                loss,
                tf.gather(y, batch),
                logits,
                sample_weight,
                self.output_activation,
            )
            self.optimizer.apply(tape.gradient(logits, trainable, logit_gradient), self.variables)
            return [step + 1]

        tf.while_loop(lambda step: step < end_step, train_step, [first_step])

    def _reset(self, weights: Any, learning_rate: Any) -> None:
        """Load the initial weights from one flat vector, and reset the optimizer's state."""
        sizes = [math.prod(variable.shape) for variable in self.variables]
        for variable, values in zip(self.variables, tf.split(weights, sizes), strict=True):
            variable.assign(tf.reshape(values, variable.shape))
        for variable, value in zip(
            self.optimizer.variables, self.initial_optimizer_state, strict=True
        ):
            variable.assign(tf.fill(variable.shape, value))
        self.optimizer.learning_rate.assign(learning_rate)

    def _predict(self, X: Any, first: Any, activation: Any, size: int) -> Any:
        """Return the outputs for `size` rows from `first` on, padded with the last row."""
        rows = tf.minimum(first + tf.range(size), X.shape[0] - 1)
        logits = self._logits(tf.gather(X, rows), activation)
        return keras.activations.get(self.output_activation)(logits)

    def _logits(self, x: Any, activation: Any, dropout: tuple[Any, Any] | None = None) -> Any:
        """Run the forward pass. In training, `dropout` holds the rate and a key for each row."""
        values = [variable.value for variable in self.variables]
        first, *hidden, last = zip(values[::2], values[1::2], strict=True)
        kernel, bias = first
        x = tf.nn.relu(x @ kernel + bias)
        for depth, (kernel, bias) in enumerate(hidden):
            x = activate(self.activations, activation, x @ kernel + bias)
            if dropout is not None:
                rate, row_keys = dropout
                x = apply_dropout(x, rate, fold_in(row_keys, depth))
        kernel, bias = last
        return x @ kernel + bias
