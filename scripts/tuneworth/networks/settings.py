"""These types define the `nn` section of the config, and the settings of each kind of record.

The settings of a record are those parts of the config that can change its result.
"""

import math
import statistics
from functools import cached_property
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationInfo,
    field_validator,
)

from tuneworth.core.seeds import canonical
from tuneworth.core.settings import (
    Count,
    Flag,
    ImportPath,
    Integer,
    Listed,
    NonEmpty,
    Number,
    OneOf,
    Positive,
    Settings,
    Share,
    Text,
    Value,
)
from tuneworth.core.struct import Params, Struct, Task
from tuneworth.sources.settings import DatasetIdentity

# These are the Keras optimizers, losses and activations that need no further argument.
Optimizer = Literal[
    "sgd", "rmsprop", "adagrad", "adam", "adamax", "nadam", "adadelta", "adafactor", "adamw",
    "ftrl", "lamb", "lion", "muon",
]  # fmt: skip
Loss = Literal[
    "mean_squared_error", "mean_absolute_error", "mean_absolute_percentage_error",
    "mean_squared_logarithmic_error", "squared_hinge", "log_cosh", "binary_crossentropy",
    "kl_divergence", "binary_focal_crossentropy", "hinge", "huber", "poisson",
    "mse", "mae", "mape", "msle", "bce", "kld", "crossentropy", "categorical_crossentropy",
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
# Each of these names stands for the cross-entropy that suits the number of classes.
CROSSENTROPIES = ("crossentropy", "binary_crossentropy", "categorical_crossentropy")
# A regression target is standardised, and so only losses that allow any real number suit it.
REGRESSION_LOSSES = ("mean_squared_error", "mean_absolute_error", "log_cosh", "huber")
R2 = "r2"  # This is the objective of every regression.
# Grid search trains every network once, and the other searches then look their results up.
GRID = "grid"
# This type maps each hyperparameter to its possible values, like scikit-learn's `param_grid`.
Levels = dict[str, list[Any]]


class _Grid(Struct):
    """A grid lists the values of each hyperparameter. These two are arguments of `Model.fit`."""

    batch_size: Listed[Count] = Field(
        default=[], description="The batch sizes to search. Without any, nn.batch_size is used."
    )
    epochs: Listed[Count] = Field(
        default=[], description="The numbers of epochs to search. Without any, nn.epochs is used."
    )

    @property
    def levels(self) -> Levels:
        """Return the distinct values of each hyperparameter that has any."""
        return _distinct(self.given())

    @property
    def size(self) -> int:
        """Return the number of networks in the full grid."""
        return math.prod(map(len, self.levels.values()))


def _distinct(levels: Levels) -> Levels:
    """Sort the hyperparameters by name, and drop repeated values and empty lists."""
    return {
        name: list({canonical(value): value for value in levels[name]}.values())
        for name in sorted(levels)
        if levels[name]
    }


class NetworkSpace(_Grid, Settings):
    """Without `nn.model`, `nn.space` lists the values of the paper's hyperparameters."""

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
        `mean_squared_error` must become one spelling.
        """
        return _distinct(
            {
                name: [_LONG_NAMES.get(str(value), value) for value in values]
                for name, values in self.given().items()
            }
        )


def _refuse_range(values: Any) -> Any:
    if isinstance(values, dict):
        raise ValueError(
            "the network study searches a grid, so list the values, as in [0.001, 0.01, 0.1]."
        )
    return values


class ModelSpace(_Grid):
    """With `nn.model`, `nn.space` lists the values of each argument of the user's function."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[NonEmpty[Value], BeforeValidator(_refuse_range)]] = (
        Field(init=False)
    )

    validation_split: Listed[Share] = Field(
        default=[],
        description="The fractions of the training rows to validate on. Without any, it is 0.2.",
    )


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
    model: ImportPath | None = Field(
        default=None,
        description="The import path of a function that returns a compiled Keras model. It is "
        "called as function(n_features, n_outputs, **configuration). With null, the paper's "
        "network is used.",
    )
    searches: NonEmpty[Text]
    budget: Annotated[int | dict[str, int], BeforeValidator(_validate_budget)]
    repeats: Annotated[Count, Field(le=10_000)]
    objective: OneOf[Literal["accuracy", "auc", "r2"]]
    epochs: Count
    batch_size: Count
    input_width: Count
    test_size: Share
    engine: OneOf[Literal["fast", "reference"]]
    time_limit: Annotated[Positive, Field(le=2_000_000)]
    space: NetworkSpace | ModelSpace
    baselines: Flag
    svm_max_rows: Annotated[Integer, Field(ge=10)]

    @field_validator("space", mode="before")
    @classmethod
    def _validate_space(cls, space: Any, info: ValidationInfo) -> Any:
        """Validate the space as that of the user's model if there is one, or else of ours."""
        if not info.data.get("model"):
            return NetworkSpace.model_validate(space)
        model_space = ModelSpace.model_validate(space)
        if not model_space.levels:
            raise ValueError("list the values of each argument of nn.model, as in units: [16, 64].")
        return model_space

    def for_task(self, task: Task) -> Self:
        """Return the settings that apply to a dataset of this task.

        A regression maximises R², and leaves out the losses that do not suit it. The user's own
        model always trains by `Model.fit`.
        """
        changes: Params = {"engine": "reference"} if self.model else {}
        if task == "regression":
            changes["objective"] = R2
            if not self.model:
                changes["space"] = self.space.but(loss=self.regression_losses)
        return self.but(**changes) if changes else self

    @property
    def regression_losses(self) -> list[str]:
        """Return those losses in the space of the paper's network that suit a regression."""
        return [loss for loss in self.space.levels["loss"] if loss in REGRESSION_LOSSES]

    @property
    def mean_epochs(self) -> float:
        """Return the mean number of epochs over the networks of the space."""
        return statistics.mean(self.space.epochs or [self.epochs])

    def budget_of(self, search: str) -> int:
        """Return the number of distinct networks that a search is allowed to train in full."""
        if search == GRID:
            return self.space.size
        return self.budget[search] if isinstance(self.budget, dict) else self.budget

    def evaluations(self, search: str) -> int:
        """Return the largest number of networks that one repeat of a search can train in full."""
        return min(self.budget_of(search), self.space.size)


class Configuration(Struct):
    """A configuration is one point of the search space. These values say how it is fitted."""

    validation_split: float = 0.2
    batch_size: int | None = None
    epochs: int | None = None


class NetworkParams(Configuration):
    """These are the hyperparameters of one of the paper's networks."""

    hidden_layers: list[int]
    optimizer: str
    loss: str
    activation: str
    dropout: float
    learning_rate: float | None = None


class ModelParams(Configuration):
    """This is a configuration of the user's model. Its extra fields go to the user's function."""

    model_config = ConfigDict(extra="allow")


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
    model: str | None = None  # This is the import path of the user's function, if there is one.

    def configuration(self, params: Params) -> Configuration:
        """Return these hyperparameters as a configuration of the user's model or of ours."""
        return (ModelParams if self.model else NetworkParams).model_validate(params)

    def epochs_of(self, params: Params) -> int:
        """Return the number of epochs for which a network with these hyperparameters trains."""
        return int(params.get("epochs", self.epochs))


class SearchSettings(TrainingSettings):
    """These settings determine the trials of each repeat of a search."""

    search: str
    space: Levels
    objective: str
    budget: int
    options: Params

    @property
    def prunes(self) -> bool:
        """Return whether the search has a pruner, which stops unpromising networks early."""
        return bool(self.options.get("pruner"))


class ExportSettings(SearchSettings):
    """These settings determine which repeat is the median, and so which network is saved."""

    repeats: int
