"""These classes hold the config's `tuning` section, and the settings stored with each record."""

import math
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationInfo, field_validator

from tuneworth.core.settings import (
    Count,
    Integer,
    Listed,
    NonEmpty,
    OneOf,
    Positive,
    Settings,
    Share,
    Text,
    unquoted,
)
from tuneworth.core.struct import Params, Struct
from tuneworth.metrics.settings import match_metrics
from tuneworth.models.settings import AlgorithmSettings
from tuneworth.search.settings import GeneticSettings, OwnSearch
from tuneworth.sources.settings import DatasetIdentity, PlannedDataset

EngineName = Literal["fast", "reference"]
Repeats = Annotated[Count, Field(le=10_000)]


def _auto_or_count(value: Any) -> Any:
    return "auto" if str(value).strip().lower() == "auto" else _COUNT.validate_python(value)


def _null_as_none(value: Any) -> Any:
    """Turn the text `null` from Snakemake's --config into None, and leave other values alone.

    Other text is not parsed, because a folder named 007 must not become a number.
    """
    return None if unquoted(value) is None else value


_COUNT: TypeAdapter[int] = TypeAdapter(Count)


class Metrics(Settings):
    """The setting `tuning.metrics` lists the metrics to optimise for each task."""

    classification: NonEmpty[Text]
    regression: NonEmpty[Text]

    @field_validator("classification", "regression")
    @classmethod
    def _match(cls, names: list[str], info: ValidationInfo) -> list[str]:
        return match_metrics(names, str(info.field_name))

    def of(self, task: str) -> list[str]:
        """Return the task's metrics. The report's sentences and figures use the first one."""
        return self.classification if task == "classification" else self.regression


class TuningSettings(Settings):
    """A TuningSettings holds the config's `tuning` section, whose keys config.yaml explains."""

    datasets: Listed[Text]
    max_rows: Annotated[Count | None, BeforeValidator(unquoted)]
    sample_rows: Annotated[Annotated[Integer, Field(ge=100)] | None, BeforeValidator(unquoted)]
    exclude: Listed[Text]
    algorithms: NonEmpty[Text]
    spaces: OneOf[Literal["paper", "practical"]]
    searches: NonEmpty[Text]
    replicates: Repeats
    hours: Annotated[Positive | None, BeforeValidator(unquoted)]
    compare_with: Annotated[Text | None, BeforeValidator(_null_as_none)]
    trials: Repeats
    default_trials: Repeats
    folds: Annotated[Integer, Field(ge=2, le=100)]
    test_size: Share
    scaler: OneOf[Literal["minmax", "standard", "robust", "none"]]
    metrics: Metrics
    engine: OneOf[EngineName]
    time_limit: Annotated[Positive, Field(le=2_000_000)]
    memory_limit_gb: Positive
    replicates_per_job: Annotated[int | Literal["auto"], BeforeValidator(_auto_or_count)]

    def rows_of(self, dataset: PlannedDataset) -> int:
        """Return how many of the dataset's rows a replicate uses, for training and testing."""
        return min(dataset.rows, self.sample_rows or dataset.rows)


class ReplicateSettings(Struct):
    """A ReplicateSettings holds exactly the settings that affect the result of a replicate.

    They enter the record's fingerprint, so changing any of them recomputes the record.
    """

    seed: int
    dataset: DatasetIdentity
    algorithm: AlgorithmSettings
    arm: str  # This is `default` for the default parameters, or else the name of a search method.
    trials: int
    folds: int
    test_size: float
    scaler: str
    metrics: list[str]
    engine: EngineName
    genetic: GeneticSettings | None = None
    sampler: OwnSearch | None = None
    memory_limit_gb: float = math.inf
    sample_rows: int | None = None

    @property
    def search_options(self) -> Params:
        """These are the options of the genetic search or of the user's sampler, if any."""
        options = self.genetic or self.sampler
        return options.given() if options else {}
