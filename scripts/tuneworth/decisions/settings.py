"""The `decide` section of the config, and the share of it that decides one record."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from tuneworth.config.origin import question_of
from tuneworth.core.settings import (
    Count,
    Flag,
    ImportPath,
    Listed,
    NonEmpty,
    Positive,
    Settings,
    Text,
    Value,
    unquoted,
)
from tuneworth.core.struct import Params, Struct
from tuneworth.decisions.objective import AUTO, match_metric
from tuneworth.models.settings import Conditions
from tuneworth.search.settings import DeclaredDimension
from tuneworth.sources.settings import DatasetIdentity, SourceSettings

CONSTANT = "Constant"  # the algorithm that ignores the features
BASELINE = "Baseline"  # the user's model in production
ON_YOUR_FEATURES = " on your features"  # ends the name of an algorithm behind the user's steps
RANDOM_TRIALS = 5  # an algorithm's search draws at random until it has so many scores
OBJECT = "object"  # the key of a choice that no config can hold, whose value is its repr
GIVEN = "given"  # stands for the module, in the label of an object that was given from Python


class Costs(Settings):
    fp: Positive  # of a false alarm
    fn: Positive  # of a positive row that is missed


class Baseline(Settings):
    class_path: ImportPath | None = Field(None, alias="class")
    file: Text | None = None  # in place of a class: a model that joblib or pickle saved
    params: dict[Text, Value] = {}
    keep: Listed[Text] = []  # the columns under `drop` that it gets all the same
    frames: list[Any] = Field([], exclude=True)  # from Python: the table, and any test table
    estimator: Any = Field(None, exclude=True)  # given from Python. `class` is then only a label

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.class_path is None) == (self.file is None):
            raise ValueError("it needs either `class` or `file`, not both.")
        return self


class DecideSettings(Settings):
    datasets: Listed[Text]
    minutes: Annotated[Positive, Field(le=10_000)]
    trials: Annotated[Annotated[Count, Field(le=10_000)] | None, BeforeValidator(unquoted)]
    metric: Text
    costs: Annotated[Costs | None, BeforeValidator(unquoted)]
    baseline: Annotated[Baseline | None, BeforeValidator(unquoted)]
    space: dict[Text, DeclaredDimension]
    simple: Flag
    algorithms: NonEmpty[Text]
    scorer: Any = Field(None, exclude=True)  # given from Python. `metric` is then only a label
    objects: dict[str, Any] = Field({}, exclude=True)  # choices of `space` from Python, by repr

    @field_validator("metric")
    @classmethod
    def _match(cls, name: str) -> str:
        return match_metric(name)

    @model_validator(mode="after")
    def _check_objective(self) -> Self:
        if self.costs and self.metric != AUTO:
            raise ValueError("`costs` take the place of a metric. Remove one of the two.")
        if self.space and not self.baseline:
            raise ValueError("`space` is that of your own model, so it needs a `baseline`.")
        return self

    def question(self, shared: SourceSettings, dataset: str) -> str:
        """What the dataset's model is for. A model for another question is stale."""
        costs = self.costs and self.costs.as_json()
        baseline = self.baseline and [
            self.baseline.class_path or self.baseline.file,
            self.baseline.params,
        ]
        return question_of(shared, dataset, [self.metric, costs, baseline])


class PortfolioEntry(Struct):
    algorithm: str
    params: Params  # for both tasks. Each takes those of its own space
    cost: float  # its usual time, as a multiple of that of the algorithm's default


class Portfolio(Struct):
    """Configurations that did well on other tables, in the order in which to try them."""

    families: list[str]  # those that it was learned on
    entries: list[PortfolioEntry]


class Learner(Struct):
    """An algorithm for one task. models/algorithms.yaml explains the fields."""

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
    behind: "Learner | None" = None  # the baseline, if this takes the output of its first steps
    # The others are the baseline's.
    keep: list[str] = []
    dtypes: str = ""  # a digest of those of the caller's frame, which its file does not keep
    checksum: str = ""  # of the file that it was saved in
    start: Params = {}  # its own values in the space, once it has been loaded
    table: Any = Field(None, exclude=True)  # its UserTable, once that has been read
    estimator: Any = Field(None, exclude=True)  # if there is one, `class` is only a label
    objects: dict[str, Any] = Field({}, exclude=True)

    def with_table(self, table: Any) -> Self:
        if self.behind:
            return self.but(behind=self.behind.with_table(table))
        return self.but(table=table) if self.name == BASELINE else self

    def takes(self, rows: int) -> bool:
        return rows <= (self.max_rows or rows)

    def active(self, params: Params) -> Params:
        """Those of the parameters that are in the space, and whose conditions hold."""
        return {
            name: value
            for name, value in params.items()
            if name in self.space
            and all(params.get(key) in values for key, values in self.only_if.get(name, {}).items())
        }


class TrialSettings(Struct):
    """All the settings that decide the trials of one algorithm on one dataset."""

    seed: int
    dataset: DatasetIdentity
    keeps_copies_together: bool
    algorithm: Learner
    metric: str
    scorer: Any = Field(None, exclude=True)
    costs: Costs | None = None
    protocol: str  # no trial of other folds counts, not even as an outdated one
    timed: bool  # what a timed run tries depends on the clock, so `trials` shares none of it
