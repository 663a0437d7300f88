"""The whole config: the shared settings, and a section for each study."""

from collections.abc import Mapping
from functools import reduce
from typing import Any

from tuneworth.config.loading import DEFAULTS, checked, merge_layers, read_config
from tuneworth.config.shared import SharedSettings
from tuneworth.data.sources import expand_names
from tuneworth.decisions.settings import DecideSettings
from tuneworth.networks.settings import NetworkSettings
from tuneworth.search.registry import match_searches
from tuneworth.tuning.settings import TuningSettings


class Config(SharedSettings):
    decide: DecideSettings
    tuning: TuningSettings
    nn: NetworkSettings


def load_config(*layers: Mapping[str, Any]) -> Config:
    """The defaults, then each layer in turn, with datasets and searches in their valid spelling."""
    config = checked(Config, reduce(merge_layers, layers, read_config(DEFAULTS)))
    tuning, nn = config.tuning, config.nn
    return config.but(
        decide=config.decide.but(datasets=expand_names(config.decide.datasets, config.datasets)),
        tuning=tuning.but(
            datasets=expand_names(
                tuning.datasets, config.datasets, tuning.max_rows, tuning.exclude
            ),
            searches=match_searches(tuning.searches, config.searches, "tuning.searches"),
        ),
        nn=nn.but(
            datasets=expand_names(nn.datasets, config.datasets),
            searches=match_searches(nn.searches, config.searches, "nn.searches"),
        ),
    )
