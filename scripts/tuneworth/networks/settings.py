"""The `nn` section of the config, and the share of it that decides each kind of record."""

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
from tuneworth.data.settings import DatasetIdentity

# Keras' names for what can train one sigmoid output with no further argument.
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
GRID = "grid"  # it trains every network once, and the other searches then look their results up
Levels = dict[str, list[Any]]  # each parameter's values


class NetworkSpace(Settings):
    hidden_layers: NonEmpty[Annotated[NonEmpty[Count], Field(max_length=20)]]
    optimizer: NonEmpty[OneOf[Optimizer]]
    loss: NonEmpty[OneOf[Loss]]
    activation: NonEmpty[OneOf[Activation]]
    dropout: NonEmpty[Annotated[Number, Field(ge=0, lt=1)]]
    validation_split: NonEmpty[Share]
    learning_rate: Listed[Positive] = []  # empty: each optimizer's default

    @cached_property
    def levels(self) -> Levels:
        """With one spelling of each value, since a configuration's seed derives from its text."""
        levels = {}
        for name in sorted(NetworkSpace.model_fields):
            if spelled := [_LONG_NAMES.get(str(value), value) for value in getattr(self, name)]:
                levels[name] = list({canonical(value): value for value in spelled}.values())
        return levels

    @property
    def size(self) -> int:
        return math.prod(map(len, self.levels.values()))


def _count_or_counts(value: Any) -> Any:
    """Checked one way only, so that a fault gets one message."""
    return (_COUNTS if isinstance(value, dict) else _COUNT).validate_python(value)


_COUNT: TypeAdapter[int] = TypeAdapter(Count)
_COUNTS: TypeAdapter[dict[str, int]] = TypeAdapter(dict[Text, Count])


class NetworkSettings(Settings):
    datasets: Listed[Text]
    searches: NonEmpty[Text]
    budget: Annotated[int | dict[str, int], BeforeValidator(_count_or_counts)]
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
        if search == GRID:
            return self.space.size
        return self.budget[search] if isinstance(self.budget, dict) else self.budget


class Configuration(Struct):
    """One point of the space."""

    hidden_layers: list[int]
    optimizer: str
    loss: str
    activation: str
    dropout: float
    validation_split: float
    learning_rate: float | None = None


class SplitSettings(Struct):
    dataset: DatasetIdentity
    seed: int
    split_seed: int
    test_size: float


class BaselineSettings(SplitSettings):
    model: str
    sampling: str
    max_rows: int | None


class TrainingSettings(SplitSettings):
    """No space and no search enters here: a configuration's result depends on it alone."""

    epochs: int
    batch_size: int
    input_width: int
    engine: str


class SearchSettings(TrainingSettings):
    search: str
    space: Levels
    objective: str
    budget: int
    options: Params


class ExportSettings(SearchSettings):
    repeats: int
