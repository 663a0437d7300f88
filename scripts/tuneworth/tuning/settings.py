"""The `tuning` section of the config, and the share of it that decides one record."""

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
from tuneworth.data.settings import DatasetIdentity, PlannedDataset
from tuneworth.metrics.settings import match_metrics
from tuneworth.models.settings import Estimator
from tuneworth.search.settings import GeneticSettings, OwnSearch

EngineName = Literal["fast", "reference"]
Repeats = Annotated[Count, Field(le=10_000)]


def _auto_or_count(value: Any) -> Any:
    return "auto" if str(value).strip().lower() == "auto" else _COUNT.validate_python(value)


def _null_as_none(value: Any) -> Any:
    """Snakemake's --config gives `null` as text. A folder named 007 must stay text."""
    return None if unquoted(value) is None else value


_COUNT: TypeAdapter[int] = TypeAdapter(Count)


class Metrics(Settings):
    classification: NonEmpty[Text]
    regression: NonEmpty[Text]

    @field_validator("classification", "regression")
    @classmethod
    def _match(cls, names: list[str], info: ValidationInfo) -> list[str]:
        return match_metrics(names, str(info.field_name))

    def of(self, task: str) -> list[str]:
        """The first is the one that sentences and figures speak of."""
        return self.classification if task == "classification" else self.regression


class TuningSettings(Settings):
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
        """How many of its rows a replicate uses."""
        return min(dataset.rows, self.sample_rows or dataset.rows)


class ReplicateSettings(Struct):
    """All the settings that decide a replicate of one arm, and no others."""

    seed: int
    dataset: DatasetIdentity
    algorithm: Estimator
    arm: str  # `default`, or a search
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
        options = self.genetic or self.sampler
        return options.given() if options else {}
