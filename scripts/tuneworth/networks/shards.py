"""This module groups networks by the compiled graph and by the results file that they share."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from tuneworth.networks.settings import Levels, NetworkParams

# A compiled graph selects among all these activations and losses at run time, even if the search
# space has only some of them. A network's result therefore does not depend on the rest of the
# space.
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
    """This key identifies a compiled TensorFlow graph, which can train many networks."""

    hidden_layers: tuple[int, ...]
    optimizer: str
    losses: tuple[str, ...]
    activations: tuple[str, ...]


class Shard(NamedTuple):
    """A shard is a group of networks whose results are stored in one file.

    They differ only in dropout, validation split and learning rate.
    """

    hidden_layers: tuple[int, ...]
    optimizer: str
    loss: str
    activation: str

    @classmethod
    def of(cls, network: NetworkParams) -> "Shard":
        """Return the shard to which a network belongs."""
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
        """Return the graph that trains this shard's networks.

        A loss or an activation that the paper does not use gets a graph of its own.
        """
        losses = SWITCHED_LOSSES if self.loss in SWITCHED_LOSSES else (self.loss,)
        is_switched = self.activation in SWITCHED_ACTIVATIONS
        activations = SWITCHED_ACTIVATIONS if is_switched else (self.activation,)
        return Graph(self.hidden_layers, self.optimizer, losses, activations)


def shards_of(levels: Levels) -> list[Shard]:
    """Return every shard that has a network of this search space."""
    combinations = itertools.product(*(levels[name] for name in Shard._fields))
    return [Shard(tuple(layers), *others) for layers, *others in combinations]


def layers_name(hidden_layers: Sequence[int]) -> str:
    """Return the widths of the hidden layers joined by hyphens, as in `100-50`."""
    return "-".join(map(str, hidden_layers))
