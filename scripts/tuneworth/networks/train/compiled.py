"""The fast engine: a whole training in one XLA loop, from Keras' own parts.

A graph is compiled for each architecture and optimizer. Everything else is an input, with shapes
that depend on the dataset alone.
"""

import math
import time
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.networks.settings import Configuration, TrainingSettings
from tuneworth.networks.shards import Graph, Shard
from tuneworth.networks.train.dropout import drop, fold
from tuneworth.networks.train.network import build_network, make_optimizer, tf
from tuneworth.networks.train.problem import NetworkProblem
from tuneworth.networks.train.random_start import RandomStart
from tuneworth.networks.train.switches import activate, loss_gradient

PREDICTION_ROWS = 2048
_STEPS_AT_ONCE = 500  # the compiled loop cannot be stopped, so the time is checked between calls


class CompiledEngine:
    def __init__(self, problem: NetworkProblem, settings: TrainingSettings) -> None:
        self.problem, self.settings = problem, settings
        self.X, self.y = tf.constant(problem.X), tf.constant(problem.y[:, None])
        self.loops: dict[Graph, _Loop] = {}

    def prepare(self, network: Configuration) -> None:
        """Compile the graph, by a run of no steps, unless that is done."""
        graph = Shard.of(network).graph
        if graph not in self.loops:
            batch_size = min(self.settings.batch_size, self.problem.n_train)
            self.loop = _Loop(graph, self.X.shape[1], self.settings.input_width, batch_size)
            no_rows = np.zeros((self.settings.epochs, 0), np.int32)
            self.fit(network, RandomStart(0, self.weights(), no_rows))
            self.predict(len(self.problem.y) - 1)
            self.loops[graph] = self.loop
        self.loop = self.loops[graph]

    def fit(self, network: Configuration, start: RandomStart, deadline: float = math.inf) -> None:
        loop, (epochs, rows) = self.loop, start.order.shape
        order = np.zeros((epochs, self.problem.n_train), np.int32)
        order[:, :rows] = start.order
        self.activation = np.int32(loop.activations.index(network.activation))
        counts = [rows, start.seed, loop.losses.index(network.loss), self.activation]
        weights = np.concatenate([weight.ravel() for weight in start.weights])
        rates = np.array([network.dropout, network.learning_rate or loop.default_rate], "f4")
        steps = epochs * math.ceil(rows / loop.batch_size)
        if steps > _STEPS_AT_ONCE:  # so that they are copied only once
            weights, order = tf.constant(weights), tf.constant(order)
        for first in range(0, max(steps, 1), _STEPS_AT_ONCE):
            span = [first, min(first + _STEPS_AT_ONCE, steps)]
            loop.train(self.X, self.y, weights, order, np.array(counts + span, "i4"), rates)
            if time.perf_counter() > deadline:
                raise TimeoutError

    def predict(self, start: int) -> Array:
        end = len(self.problem.y)
        size = min(PREDICTION_ROWS, math.ceil(end * 0.6))
        chunks = [
            self.loop.predict(self.X, np.int32(first), self.activation, size).numpy()
            for first in range(start, end, size)
        ]
        return np.concatenate(chunks)[: end - start]

    def weights(self) -> list[Array]:
        return [variable.numpy() for variable in self.loop.variables]


class _Loop:
    def __init__(self, graph: Graph, features: int, input_width: int, batch_size: int) -> None:
        hidden_layers, optimizer, self.losses, self.activations = graph
        self.batch_size = batch_size
        self.variables = build_network(features, input_width, hidden_layers).trainable_variables
        self.optimizer = make_optimizer(optimizer)
        self.optimizer.build(self.variables)
        self.default_rate = float(self.optimizer.learning_rate)
        # Each of an optimizer's variables starts out filled with one value.
        self.fresh_state = [variable.numpy().flat[0] for variable in self.optimizer.variables]
        self.train = tf.function(self._train, jit_compile=True, autograph=False)
        self.predict = tf.function(self._predict, jit_compile=True, autograph=False)

    def _train(self, X: Any, y: Any, weights: Any, order: Any, counts: Any, rates: Any) -> None:
        rows, seed, loss, activation, first_step, end = tf.unstack(counts)
        dropout, learning_rate = tf.unstack(rates)
        tf.cond(first_step == 0, lambda: self._reset(weights, learning_rate), lambda: None)
        steps_per_epoch = (rows + self.batch_size - 1) // self.batch_size

        def step(number: Any) -> list[Any]:
            places = number % steps_per_epoch * self.batch_size + tf.range(self.batch_size)
            # A short batch is padded with copies of its last row, which get no share of the loss.
            epoch_start = number // steps_per_epoch * order.shape[1]
            batch = tf.gather(tf.reshape(order, [-1]), epoch_start + tf.minimum(places, rows - 1))
            is_real = tf.cast(places < rows, tf.float32)
            row_keys = fold(fold(seed, number), batch)
            watched = [variable.value for variable in self.variables]
            with tf.GradientTape() as tape:
                logits = self._logits(tf.gather(X, batch), activation, (dropout, row_keys))
            shares = is_real / tf.reduce_sum(is_real)
            slope = loss_gradient(self.losses, loss, tf.gather(y, batch), logits, shares)
            self.optimizer.apply(tape.gradient(logits, watched, slope), self.variables)
            return [number + 1]

        tf.while_loop(lambda number: number < end, step, [first_step])

    def _reset(self, weights: Any, learning_rate: Any) -> None:
        sizes = [math.prod(variable.shape) for variable in self.variables]
        for variable, values in zip(self.variables, tf.split(weights, sizes), strict=True):
            variable.assign(tf.reshape(values, variable.shape))
        for variable, value in zip(self.optimizer.variables, self.fresh_state, strict=True):
            variable.assign(tf.fill(variable.shape, value))
        self.optimizer.learning_rate.assign(learning_rate)

    def _predict(self, X: Any, first: Any, activation: Any, size: int) -> Any:
        rows = tf.minimum(first + tf.range(size), X.shape[0] - 1)
        return tf.sigmoid(self._logits(tf.gather(X, rows), activation))[:, 0]

    def _logits(self, x: Any, activation: Any, dropout: tuple[Any, Any] | None = None) -> Any:
        values = [variable.value for variable in self.variables]
        first, *hidden, last = zip(values[::2], values[1::2], strict=True)
        x = tf.nn.relu(x @ first[0] + first[1])
        for depth, (kernel, bias) in enumerate(hidden):
            x = activate(self.activations, activation, x @ kernel + bias)
            if dropout is not None:
                x = drop(x, dropout[0], fold(dropout[1], depth))
        return x @ last[0] + last[1]
