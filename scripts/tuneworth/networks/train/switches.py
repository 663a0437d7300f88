"""These functions select a Keras activation or loss by an index, inside a compiled graph.

Each branch of a switch computes its own derivative, because TensorFlow's gradient of a switch would
keep the intermediate tensors of every branch.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from tuneworth.networks.train.network import keras, tf


def activate(names: Sequence[str], index: Any, x: Any) -> Any:
    """Apply the activation `names[index]` to `x`.

    If there are several names, all of them must be element-wise functions.
    """
    functions = [keras.activations.get(name) for name in names]
    if len(functions) == 1:
        return functions[0](x)

    def switched(x: Any) -> tuple[Any, Callable[[Any], Any]]:
        value, derivative = tf.switch_case(
            index, [partial(_value_and_gradient, function, x) for function in functions]
        )
        return value, lambda upstream: upstream * derivative

    return tf.custom_gradient(switched)(x)


def loss_gradient(
    names: Sequence[str], index: Any, y: Any, logits: Any, sample_weight: Any, output: str
) -> Any:
    """Return the gradient of the weighted loss `names[index]` with respect to the logits.

    `output` names the activation of the network's last layer.
    """

    def gradient(name: str) -> Any:
        def loss(logits: Any) -> Any:
            # Keras attaches the logits to the output of a sigmoid or a softmax, and computes the
            # cross-entropy from them. Going through its activation therefore gives the same numbers
            # as Model.fit.
            return keras.losses.get(name)(y, keras.activations.get(output)(logits)) * sample_weight

        return _value_and_gradient(loss, logits)[1]

    return tf.switch_case(index, [partial(gradient, name) for name in names])


def _value_and_gradient(function: Callable[[Any], Any], x: Any) -> tuple[Any, Any]:
    with tf.GradientTape() as tape:
        tape.watch(x)
        value = function(x)
    return value, tape.gradient(value, x)
