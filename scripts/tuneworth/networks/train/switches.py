"""Keras' activations and losses, picked by an index at run time.

Each branch returns its own derivative. TensorFlow's gradient of a switch would keep every
branch's intermediate tensors.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tuneworth.networks.train.network import keras, tf


def activate(names: Sequence[str], index: Any, x: Any) -> Any:
    """Several names must all be of functions that act on each element alone."""
    functions = [keras.activations.get(name) for name in names]
    if len(functions) == 1:
        return functions[0](x)

    def switched(x: Any) -> tuple[Any, Callable[[Any], Any]]:
        value, slope = tf.switch_case(index, [partial(_with_slope, f, x) for f in functions])
        return value, lambda upstream: upstream * slope

    return tf.custom_gradient(switched)(x)


def loss_gradient(names: Sequence[str], index: Any, y: Any, logits: Any, shares: Any) -> Any:
    """The gradient, by the logits, of the rows' losses weighted by their `shares` of the batch."""

    def gradient(name: str) -> Any:
        def loss(logits: Any) -> Any:
            # Keras' sigmoid carries its logits along, and its cross-entropy uses them, as in fit.
            return keras.losses.get(name)(y, keras.activations.sigmoid(logits)) * shares

        return _with_slope(loss, logits)[1]

    return tf.switch_case(index, [partial(gradient, name) for name in names])


def _with_slope(function: Callable[[Any], Any], x: Any) -> tuple[Any, Any]:
    with tf.GradientTape() as tape:
        tape.watch(x)
        value = function(x)
    return value, tape.gradient(value, x)
