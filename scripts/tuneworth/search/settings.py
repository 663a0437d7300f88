"""These types describe how a config declares a space, a search and the genetic settings."""

from typing import Annotated, Self

from pydantic import Discriminator, Field, Tag, model_validator

from tuneworth.core.settings import (
    Count,
    Flag,
    ImportPath,
    Integer,
    NonEmpty,
    Number,
    Settings,
    Text,
    Value,
)
from tuneworth.core.struct import Struct

Probability = Annotated[Number, Field(ge=0, le=1)]


class DeclaredRange(Settings):
    """A config declares a range as `int: [low, high]` or `float: [low, high]`, with `log`."""

    integers: list[Integer] = Field([], alias="int", min_length=2, max_length=2)
    floats: list[Number] = Field([], alias="float", min_length=2, max_length=2)
    log: Flag = False

    @property
    def ends(self) -> tuple[float, float]:
        low, high = self.integers or self.floats
        return low, high

    @model_validator(mode="after")
    def _check_ends(self) -> Self:
        if bool(self.integers) == bool(self.floats):
            raise ValueError("it needs either `int: [low, high]` or `float: [low, high]`.")
        low, high = self.ends
        if low > high:
            raise ValueError(f"the range is reversed. Write [{high}, {low}].")
        if self.log and low <= 0:
            raise ValueError(f"a log range must start above 0, not at {low}.")
        return self


DeclaredDimension = Annotated[
    Annotated[DeclaredRange, Tag("[range]")] | Annotated[NonEmpty[Value], Tag("[choices]")],
    Discriminator(lambda given: "[range]" if isinstance(given, dict | Struct) else "[choices]"),
]


class GeneticSettings(Settings):
    """This is the config's `genetic` section, which config.yaml explains."""

    population: Annotated[Integer, Field(ge=2)]
    tournament: Count
    crossover: Probability
    mutation: Probability
    elite: Annotated[Integer, Field(ge=0)]


class OwnSearch(Settings):
    """An entry under `searches:` names an Optuna sampler, an Optuna pruner, or both."""

    sampler: ImportPath | None = Field(
        default=None,
        description="The import path of an Optuna sampler's class. Without one, a search with a "
        "pruner draws its configurations at random.",
    )
    options: dict[Text, Value] = Field(
        default={}, description="The arguments of the sampler's class."
    )
    pruner: ImportPath | None = Field(
        default=None,
        description="The import path of an Optuna pruner's class, which stops unpromising "
        "networks early. Only the network study takes a search with a pruner.",
    )
    pruner_options: dict[Text, Value] = Field(
        default={}, description="The arguments of the pruner's class."
    )

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        """Refuse a class in the wrong role. Planning can judge it only by its name."""
        if not (self.sampler or self.pruner):
            raise ValueError("it needs a `sampler`, a `pruner`, or both.")
        if self.sampler and self.sampler.endswith("Pruner"):
            raise ValueError(f"{self.sampler} is a pruner, not a sampler. Name it under `pruner`.")
        if self.pruner and self.pruner.endswith("Sampler"):
            raise ValueError(f"{self.pruner} is a sampler, not a pruner. Name it under `sampler`.")
        if self.options and not self.sampler:
            raise ValueError("`options` are a sampler's. Put the pruner's under `pruner_options`.")
        if self.pruner_options and not self.pruner:
            raise ValueError("`pruner_options` needs a `pruner`.")
        return self
