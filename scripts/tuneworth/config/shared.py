"""These settings belong to no single study. config.yaml has their defaults and meanings."""

from typing import Annotated

from pydantic import Field

from tuneworth.core.settings import Flag, Integer, Number, Positive, Settings, Text
from tuneworth.models.settings import OwnAlgorithm
from tuneworth.search.settings import GeneticSettings, OwnSearch
from tuneworth.sources.settings import SourceSettings


class AnalysisSettings(Settings):
    """The `analysis` section sets the minimum useful gain and the confidence level."""

    min_gain: Annotated[Number, Field(ge=0, lt=1)]
    confidence: Annotated[Number, Field(ge=0.5, lt=1)]


class SharedSettings(SourceSettings):
    """These are the top-level settings of a config, which every study reads."""

    seed: Annotated[Integer, Field(ge=0)]
    algorithms: dict[Text, OwnAlgorithm]
    searches: dict[Text, OwnSearch]
    genetic: GeneticSettings
    analysis: AnalysisSettings
    job_minutes: Positive
    keep_outdated: Flag
    use_shipped: Flag = True  # The plans that earlier releases saved lack this key.
