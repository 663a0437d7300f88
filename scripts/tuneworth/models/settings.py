"""These types describe an algorithm. algorithms.yaml explains their fields."""

from pathlib import Path
from typing import Self

from pydantic import Field, model_validator

from tuneworth.core.errors import suggest
from tuneworth.core.settings import Flag, ImportPath, NonEmpty, OneOf, Settings, Text, Value
from tuneworth.core.struct import Params, Struct, Task
from tuneworth.models.costs import FitCost
from tuneworth.search.settings import DeclaredDimension

# A conditional parameter is passed only if other parameters have one of the listed values.
Conditions = dict[Text, dict[Text, NonEmpty[Value]]]
DECIDE_ONLY = ("only_if", "native_categories", "early_stopping")


class OwnAlgorithm(Settings):
    """This is an algorithm as the user declares it under `algorithms:` in a config."""

    class_path: ImportPath | None = Field(None, alias="class")
    task: OneOf[Task] | None = None
    space: dict[Text, DeclaredDimension] = Field(min_length=1)
    fixed: dict[Text, Value] = {}
    default_first: Flag = False
    only_if: Conditions = {}
    native_categories: Flag = False
    early_stopping: Flag = False

    @model_validator(mode="after")
    def _check_conditions(self) -> Self:
        for name, condition in self.only_if.items():
            for key in (name, *condition):
                if key not in self.space:
                    hint = suggest(key, self.space)
                    raise ValueError(f"`only_if` names {key!r}, which is not in the space. {hint}")
            for key, values in condition.items():
                choices = self.space[key]
                if not isinstance(choices, list) or any(value not in choices for value in values):
                    raise ValueError(f"`only_if`: {values} must be among the choices of {key!r}.")
        return self


class AlgorithmSettings(Struct):
    """These are the settings of an algorithm that decide its results, and so its fingerprint."""

    name: str
    class_path: str = Field(alias="class")
    fixed: Params = {}
    translate: str | None = None
    deterministic: bool = False
    non_negative: bool = False
    kernel_matrix: bool = False
    native_categories: bool = False
    space: dict[str, DeclaredDimension] = {}
    default_first: bool = False


class Algorithm(AlgorithmSettings):
    """An algorithm adds the fields that serve planning and reporting, and change no result."""

    task: Task
    practical: dict[str, DeclaredDimension] = {}
    defaults: Params = {}
    inert: dict[str, str] = {}
    cost: tuple[float, float] = (30, 15)
    cost_per_class: bool = False
    folder: Path | None = None  # For a user's class, this is the folder of its module.

    @property
    def fit_cost(self) -> FitCost:
        """These coefficients predict the time of a typical fit of the tuning study."""
        fixed, per_thousand_cells = self.cost
        return FitCost(
            fixed=fixed,
            per_thousand_cells=per_thousand_cells,
            solves_kernel_matrix=self.kernel_matrix,
            per_class=self.cost_per_class,
        )

    def estimator(self, tuned: bool) -> AlgorithmSettings:
        """Return the settings that decide the results of the tuned or the default model.

        The default model's leave out the search space, so that editing the space does not refit it.
        """
        keys = AlgorithmSettings.model_fields.keys() - (
            set() if tuned else {"space", "default_first"}
        )
        return AlgorithmSettings(
            **{key: value for key, value in self.given().items() if key in keys}
        )
