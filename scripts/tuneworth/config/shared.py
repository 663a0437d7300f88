"""These settings belong to no single study. config.yaml has their defaults and meanings."""

from tuneworth.core.settings import Flag, Positive, Seed, Text
from tuneworth.models.settings import OwnAlgorithm
from tuneworth.search.settings import GeneticSettings, OwnSearch
from tuneworth.sources.settings import SourceSettings
from tuneworth.stats.settings import AnalysisSettings


class SharedSettings(SourceSettings):
    """These are the top-level settings of a config, which every study reads."""

    seed: Seed
    algorithms: dict[Text, OwnAlgorithm]
    searches: dict[Text, OwnSearch]
    genetic: GeneticSettings
    analysis: AnalysisSettings
    job_minutes: Positive
    keep_outdated: Flag
    use_shipped: Flag = True  # The plans that earlier releases saved lack this key.
