"""Which networks share a compiled graph, and which share a file of results."""

from typing import Any

from tuneworth.core.spaces import Params

# Every graph switches among all of these, so that no result depends on the rest of a space.
SWITCHED_ACTIVATIONS = ("relu", "elu", "exponential", "selu", "sigmoid", "tanh")
SWITCHED_LOSSES = (
    "mean_squared_error",
    "mean_absolute_error",
    "mean_absolute_percentage_error",
    "mean_squared_logarithmic_error",
    "squared_hinge",
    "log_cosh",
    "binary_crossentropy",
    "kl_divergence",
)
SHARD_KEYS = ("hidden_layers", "optimizer", "loss", "activation")

Graph = tuple[tuple[int, ...], str, tuple[str, ...], tuple[str, ...]]


def graph_of(params: Params) -> Graph:
    """Layers, optimizer, losses and activations. A name outside the switches is alone in its."""
    loss, activation = params["loss"], params["activation"]
    return (
        tuple(params["hidden_layers"]),
        params["optimizer"],
        SWITCHED_LOSSES if loss in SWITCHED_LOSSES else (loss,),
        SWITCHED_ACTIVATIONS if activation in SWITCHED_ACTIVATIONS else (activation,),
    )


def layers_name(hidden_layers: Any) -> str:
    return "-".join(map(str, hidden_layers))


def shard_name(params: Params) -> str:
    layers = layers_name(params["hidden_layers"])
    return f"{layers}.{params['optimizer']}.{params['loss']}.{params['activation']}.json"
