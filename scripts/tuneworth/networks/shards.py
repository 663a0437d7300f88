"""Which networks share a compiled graph, and which share a file of results."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from tuneworth.networks.settings import Configuration, Levels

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


class Graph(NamedTuple):
    hidden_layers: tuple[int, ...]
    optimizer: str
    losses: tuple[str, ...]
    activations: tuple[str, ...]


class Shard(NamedTuple):
    """The networks of one file. They differ only in dropout, validation split and learning rate."""

    hidden_layers: tuple[int, ...]
    optimizer: str
    loss: str
    activation: str

    @classmethod
    def of(cls, network: Configuration) -> "Shard":
        return cls(
            tuple(network.hidden_layers), network.optimizer, network.loss, network.activation
        )

    @property
    def file_name(self) -> str:
        return (
            f"{layers_name(self.hidden_layers)}.{self.optimizer}.{self.loss}.{self.activation}.json"
        )

    @property
    def graph(self) -> Graph:
        """A loss or an activation that the paper does not use gets a graph of its own."""
        losses = SWITCHED_LOSSES if self.loss in SWITCHED_LOSSES else (self.loss,)
        is_switched = self.activation in SWITCHED_ACTIVATIONS
        activations = SWITCHED_ACTIVATIONS if is_switched else (self.activation,)
        return Graph(self.hidden_layers, self.optimizer, losses, activations)


def shards_of(levels: Levels) -> list[Shard]:
    rows = itertools.product(*(levels[name] for name in Shard._fields))
    return [Shard(tuple(layers), *others) for layers, *others in rows]


def layers_name(hidden_layers: Sequence[int]) -> str:
    return "-".join(map(str, hidden_layers))
