"""This module groups networks by the compiled graph and by the results file that they share."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from tuneworth.core.seeds import digest
from tuneworth.core.struct import Params
from tuneworth.networks.settings import CROSSENTROPIES, Levels
from tuneworth.search.spaces import combinations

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
MODEL_PREFIX = "model-"  # The name of each results file of the user's own model starts with this.


class Graph(NamedTuple):
    """This key identifies a compiled TensorFlow graph, which can train many networks."""

    hidden_layers: tuple[int, ...]
    optimizer: str
    losses: tuple[str, ...]
    activations: tuple[str, ...]


class Shard(NamedTuple):
    """A shard is a group of networks whose results are stored in one file.

    They differ only in dropout, learning rate and the arguments of `Model.fit`.
    """

    hidden_layers: tuple[int, ...]
    optimizer: str
    loss: str
    activation: str

    @classmethod
    def of(cls, params: Params) -> "Shard":
        """Return the shard to which the network with these hyperparameters belongs."""
        layers, *others = (params[name] for name in cls._fields)
        return cls(tuple(layers), *others)

    @property
    def params(self) -> Params:
        """Return the hyperparameters that the shard's networks share."""
        return self._asdict()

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
        has_switch = self.loss in (*SWITCHED_LOSSES, *CROSSENTROPIES)
        losses = SWITCHED_LOSSES if has_switch else (self.loss,)
        is_switched = self.activation in SWITCHED_ACTIVATIONS
        activations = SWITCHED_ACTIVATIONS if is_switched else (self.activation,)
        return Graph(self.hidden_layers, self.optimizer, losses, activations)


class ModelShard(NamedTuple):
    """Each network of the user's own model is a shard by itself, and has no compiled graph."""

    params: Params

    @property
    def file_name(self) -> str:
        return f"{MODEL_PREFIX}{digest(self.params)}.json"

    @property
    def graph(self) -> tuple[()]:
        return ()


AnyShard = Shard | ModelShard


def shard_of(params: Params, is_own_model: bool) -> AnyShard:
    """Return the shard to which the network with these hyperparameters belongs."""
    return ModelShard(params) if is_own_model else Shard.of(params)


def shards_of(levels: Levels, is_own_model: bool = False) -> list[AnyShard]:
    """Return every shard that has a network of this search space."""
    if is_own_model:
        return [ModelShard(params) for params in combinations(levels)]
    rows = itertools.product(*(levels[name] for name in Shard._fields))
    return [Shard(tuple(layers), *others) for layers, *others in rows]


def levels_within(shard: AnyShard, levels: Levels) -> Levels:
    """Return the values of those hyperparameters that vary within a shard."""
    return {name: values for name, values in levels.items() if name not in shard.params}


def layers_name(hidden_layers: Sequence[int]) -> str:
    """Return the widths of the hidden layers joined by hyphens, as in `100-50`."""
    return "-".join(map(str, hidden_layers))
