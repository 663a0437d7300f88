"""What a caller chooses for a decision: the algorithms, the metric and the budget."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from tuneworth.core.settings import Count, Flag, NonEmpty, Positive, Settings, Text, unquoted
from tuneworth.core.struct import Params, Struct
from tuneworth.decisions.objective import AUTO, match_metric
from tuneworth.models.settings import Conditions
from tuneworth.search.settings import DeclaredDimension

CONSTANT = "Constant"  # This names the dummy baseline, which ignores the features.
BASELINE = "Baseline"  # This names the user's own model.
# This ends the name of an algorithm that takes the place of the last step of the user's pipeline.
ON_YOUR_FEATURES = " on your features"
RANDOM_TRIALS = 5  # An algorithm's search samples at random until it has this many scores.
# A choice that JSON cannot hold, such as a scaler, is stored as {OBJECT: its repr}.
OBJECT = "object"
GIVEN = "given"  # This stands for the module in the label of an object given from Python.
# The script rebuild.py expects these two files beside it.
READER_FILE, ROWS_FILE = "rebuild_reader.py", "rebuild.parquet"
_MOST_MINUTES_BY_DEFAULT = 2
SPACE_NEEDS_BASELINE = "`space` is that of your own model, so it needs a `baseline`."


class Costs(Settings):
    """The cost of a false positive and of a false negative."""

    fp: Positive
    fn: Positive


class PortfolioEntry(Struct):
    algorithm: str
    params: Params  # These serve both tasks, each of which takes those in its own space.
    cost: float  # This is its usual time, as a multiple of that of the algorithm's default.


class Portfolio(Struct):
    """Configurations that did well on other tables, in the order in which to try them."""

    families: list[str]  # It was learned on these families of datasets.
    entries: list[PortfolioEntry]


class Learner(Struct):
    """An algorithm for one task, with its search space. algorithms.yaml explains the fields."""

    name: str
    class_path: str = Field(alias="class")
    fixed: Params = {}
    space: dict[str, DeclaredDimension] = {}
    only_if: Conditions = {}
    native_categories: bool = False
    early_stopping: bool = False
    scaled: bool = False
    max_rows: int | None = None
    preset: bool = False
    for_skewed_targets: bool = False
    portfolio: list[Params] = []
    # This is the user's model, if the algorithm takes the output of its preprocessing steps.
    behind: "Learner | None" = None

    # These three identify the user's model in a fingerprint: the dropped columns that it still
    # gets, a digest of the caller's dtypes and scikit-learn settings, and its file's checksum.
    keep: list[str] = []
    dtypes: str = ""
    checksum: str = ""

    # The remaining fields are set once the data and the user's model have been loaded.
    start: Params = {}  # These are the user's own values of the parameters in `space`.
    monotone: dict[str, int] = {}  # These are the user's monotone constraints, by column.
    clips_outliers: bool = False  # It is fitted with the target's outliers clipped.
    fits_log_target: bool = False  # It is fitted on the target's logarithm.
    user_model: Any = Field(None, exclude=True)  # This `UserModel` is the one that it is or uses.

    def takes(self, rows: int) -> bool:
        """Return whether the algorithm competes on a table of this many rows."""
        return rows <= (self.max_rows or rows)

    def active(self, params: Params) -> Params:
        """Return those of the parameters that are in the space, and whose conditions hold."""
        return {
            name: value
            for name, value in params.items()
            if name in self.space
            and all(params.get(key) in values for key, values in self.only_if.get(name, {}).items())
        }


class DecisionOptions(Settings):
    """The options of a decision. config.yaml explains them, and repeats their defaults."""

    minutes: Annotated[Annotated[Positive, Field(le=10_000)] | None, BeforeValidator(unquoted)] = (
        None
    )
    trials: Annotated[Annotated[Count, Field(le=10_000)] | None, BeforeValidator(unquoted)] = None
    metric: Text = AUTO
    costs: Annotated[Costs | None, BeforeValidator(unquoted)] = None
    space: dict[Text, DeclaredDimension] = {}
    simple: Flag = False
    algorithms: NonEmpty[Text] = ["all"]
    # These two come only from Python: a scorer, which `metric` then only labels, and the choices
    # in `space` that JSON cannot hold, by their repr.
    scorer: Any = Field(None, exclude=True)
    objects: dict[str, Any] = Field({}, exclude=True)

    @property
    def seconds(self) -> float:
        """The longest that a timed decision takes."""
        return 60 * (self.minutes or _MOST_MINUTES_BY_DEFAULT)

    @field_validator("metric")
    @classmethod
    def _match(cls, name: str) -> str:
        return match_metric(name)

    @model_validator(mode="after")
    def _check_objective(self) -> Self:
        if self.costs and self.metric != AUTO:
            raise ValueError("`costs` take the place of a metric. Remove one of the two.")
        return self
