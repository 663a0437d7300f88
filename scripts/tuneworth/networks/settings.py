"""These types define the `nn` section of the config, and the settings of each kind of record.

The settings of a record are those parts of the config that can change its result.
"""

import math
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter

from tuneworth.core.seeds import canonical
from tuneworth.core.settings import (
    Count,
    Flag,
    Integer,
    Listed,
    NonEmpty,
    Number,
    OneOf,
    Positive,
    Settings,
    Share,
    Text,
)
from tuneworth.core.struct import Params, Struct
from tuneworth.sources.settings import DatasetIdentity

# These are the Keras optimizers, losses and activations that need no further argument, and that
# work in a network with one sigmoid output.
Optimizer = Literal[
    "sgd", "rmsprop", "adagrad", "adam", "adamax", "nadam", "adadelta", "adafactor", "adamw",
    "ftrl", "lamb", "lion", "muon",
]  # fmt: skip
Loss = Literal[
    "mean_squared_error", "mean_absolute_error", "mean_absolute_percentage_error",
    "mean_squared_logarithmic_error", "squared_hinge", "log_cosh", "binary_crossentropy",
    "kl_divergence", "binary_focal_crossentropy", "hinge", "huber", "poisson",
    "mse", "mae", "mape", "msle", "bce", "kld",
]  # fmt: skip
Activation = Literal[
    "relu", "elu", "exponential", "selu", "sigmoid", "tanh", "celu", "gelu", "hard_shrink",
    "hard_sigmoid", "hard_silu", "hard_swish", "hard_tanh", "leaky_relu", "linear", "log_sigmoid",
    "log_softmax", "mish", "relu6", "silu", "soft_shrink", "softmax", "softplus", "softsign",
    "sparse_plus", "sparse_sigmoid", "squareplus", "swish", "tanh_shrink",
]  # fmt: skip
_LONG_NAMES = {
    "mse": "mean_squared_error",
    "mae": "mean_absolute_error",
    "mape": "mean_absolute_percentage_error",
    "msle": "mean_squared_logarithmic_error",
    "bce": "binary_crossentropy",
    "kld": "kl_divergence",
    "swish": "silu",
    "hard_swish": "hard_silu",
}
# Grid search trains every network once, and the other searches then look their results up.
GRID = "grid"
# This type maps each hyperparameter to its possible values, like scikit-learn's `param_grid`.
Levels = dict[str, list[Any]]


class NetworkSpace(Settings):
    """The search space `nn.space` lists the possible values of each hyperparameter."""

    hidden_layers: NonEmpty[Annotated[NonEmpty[Count], Field(max_length=20)]]
    optimizer: NonEmpty[OneOf[Optimizer]]
    loss: NonEmpty[OneOf[Loss]]
    activation: NonEmpty[OneOf[Activation]]
    dropout: NonEmpty[Annotated[Number, Field(ge=0, lt=1)]]
    validation_split: NonEmpty[Share]
    learning_rate: Listed[Positive] = []  # If this is empty, each optimizer uses its default.

    @cached_property
    def levels(self) -> Levels:
        """Return the distinct values of each hyperparameter, with aliases spelled out.

        A network's seed is derived from the text of its hyperparameters, so `mse` and
        `mean_squared_error` must become one spelling. A hyperparameter without any value is left
        out.
        """
        levels = {}
        for name in sorted(NetworkSpace.model_fields):
            values = [_LONG_NAMES.get(str(value), value) for value in getattr(self, name)]
            if values:
                distinct = {canonical(value): value for value in values}
                levels[name] = list(distinct.values())
        return levels

    @property
    def size(self) -> int:
        """Return the number of networks in the full grid."""
        return math.prod(map(len, self.levels.values()))


def _validate_budget(value: Any) -> Any:
    """Validate `nn.budget` as a mapping if it is one, and otherwise as a single number.

    Validating it as a union would report every mistake twice, once for each alternative.
    """
    adapter = _COUNTS if isinstance(value, dict) else _COUNT
    return adapter.validate_python(value)


_COUNT: TypeAdapter[int] = TypeAdapter(Count)
_COUNTS: TypeAdapter[dict[str, int]] = TypeAdapter(dict[Text, Count])


class NetworkSettings(Settings):
    """These settings are the `nn` section of the config. config.yaml explains each key."""

    datasets: Listed[Text]
    searches: NonEmpty[Text]
    budget: Annotated[int | dict[str, int], BeforeValidator(_validate_budget)]
    repeats: Annotated[Count, Field(le=10_000)]
    objective: OneOf[Literal["accuracy", "auc"]]
    epochs: Count
    batch_size: Count
    input_width: Count
    test_size: Share
    engine: OneOf[Literal["fast", "reference"]]
    time_limit: Annotated[Positive, Field(le=2_000_000)]
    space: NetworkSpace
    baselines: Flag
    svm_max_rows: Annotated[Integer, Field(ge=10)]

    def budget_of(self, search: str) -> int:
        """Return the number of distinct networks that a search is allowed to try."""
        if search == GRID:
            return self.space.size
        return self.budget[search] if isinstance(self.budget, dict) else self.budget


class NetworkParams(Struct):
    """These are the hyperparameters of one network, which is one point of the search space."""

    hidden_layers: list[int]
    optimizer: str
    loss: str
    activation: str
    dropout: float
    validation_split: float
    learning_rate: float | None = None


class SplitSettings(Struct):
    """These settings determine the split of a dataset into training and test rows."""

    dataset: DatasetIdentity
    seed: int
    split_seed: int
    test_size: float


class BaselineSettings(SplitSettings):
    """These settings determine the result of one baseline classifier."""

    model: str
    sampling: str
    max_rows: int | None


class TrainingSettings(SplitSettings):
    """These settings and a network's hyperparameters determine the result of training it.

    They include neither the search space nor the search method, so all searches can share results.
    """

    epochs: int
    batch_size: int
    input_width: int
    engine: str


class SearchSettings(TrainingSettings):
    """These settings determine the trials of each repeat of a search."""

    search: str
    space: Levels
    objective: str
    budget: int
    options: Params


class ExportSettings(SearchSettings):
    """These settings determine which repeat is the median, and so which network is saved."""

    repeats: int
