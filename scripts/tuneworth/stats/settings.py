"""These settings turn estimates into verdicts. config.yaml repeats their defaults."""

from typing import Annotated

from pydantic import Field

from tuneworth.core.settings import Number, Settings


class AnalysisSettings(Settings):
    min_gain: Annotated[Number, Field(ge=0, lt=1)] = 0.01
    confidence: Annotated[Number, Field(ge=0.5, lt=1)] = 0.95
