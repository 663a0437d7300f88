"""The `decide` section of the config, and the part of it that identifies one algorithm's trials."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from tuneworth.config.origin import question_of
from tuneworth.core.settings import ImportPath, Listed, Settings, Text, Value, unquoted
from tuneworth.core.struct import Struct
from tuneworth.decisions.settings import SPACE_NEEDS_BASELINE, Costs, DecisionOptions, Learner
from tuneworth.sources.settings import DatasetIdentity, SourceSettings

# Trials of another protocol have other folds, so they never count, not even as outdated ones.
PROTOCOL = "one pass, seeded without the name"


class UserModelSettings(Settings):
    """The user's model: a class with its parameters, or a file that joblib or pickle saved."""

    class_path: ImportPath | None = Field(None, alias="class")
    file: Text | None = None
    params: dict[Text, Value] = {}
    keep: Listed[Text] = []  # It gets these columns, although they are under `drop`.
    # These two come only from Python: the estimator, which `class` then only labels, and a digest
    # of the columns, dtypes and scikit-learn settings that it gets.
    estimator: Any = Field(None, exclude=True)
    inputs_digest: str = Field("", exclude=True)

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if (self.class_path is None) == (self.file is None):
            raise ValueError("it needs either `class` or `file`, not both.")
        return self


class DecideSettings(DecisionOptions):
    datasets: Listed[Text]
    baseline: Annotated[UserModelSettings | None, BeforeValidator(unquoted)]
    cv: str = ""  # If the folds were given from Python, this labels them.

    @model_validator(mode="after")
    def _check_space(self) -> Self:
        if self.space and not self.baseline:
            raise ValueError(SPACE_NEEDS_BASELINE)
        return self

    def question(self, shared: SourceSettings, dataset: str) -> str:
        """Return a digest of what the dataset's model is for. A model for another one is stale."""
        costs, model = self.costs and self.costs.as_json(), self.baseline
        baseline = model and [model.class_path or model.file, model.params]
        return question_of(shared, dataset, [self.metric, costs, baseline])


class TrialSettings(Struct):
    """All the settings that decide the trials of one algorithm on one dataset."""

    seed: int
    dataset: DatasetIdentity
    keeps_copies_together: bool
    algorithm: Learner
    metric: str
    costs: Costs | None = None
    cv: str = ""
    protocol: str
    timed: bool  # What a timed run tries depends on the clock, so `trials` shares none of it.
