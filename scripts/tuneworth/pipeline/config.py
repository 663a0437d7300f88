"""The whole config: the shared settings, and a section for each study."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from tuneworth.config.loading import DEFAULTS, checked, merge_layers, read_config
from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.wording import listed
from tuneworth.data.sources import expand_names
from tuneworth.decisions.settings import DecideSettings
from tuneworth.networks.settings import GRID, NetworkSettings
from tuneworth.search.registry import match_searches
from tuneworth.tuning import joining
from tuneworth.tuning.settings import TuningSettings


class Config(SharedSettings):
    decide: DecideSettings
    tuning: TuningSettings
    nn: NetworkSettings


def load_config(*layers: Mapping[str, Any]) -> Config:
    """The defaults, then each layer in turn, with datasets and searches in their valid spelling."""
    config = _merged(*layers)
    if config.tuning.compare_with and config.tuning.datasets:
        config = _on_the_compared_protocol(config, layers)
    tuning, nn = config.tuning, config.nn
    nn = nn.but(searches=match_searches(nn.searches, config.searches, "nn.searches"))
    return config.but(
        decide=config.decide.but(datasets=expand_names(config.decide.datasets, config.datasets)),
        tuning=tuning.but(
            datasets=expand_names(
                tuning.datasets, config.datasets, tuning.max_rows, tuning.exclude
            ),
            searches=match_searches(tuning.searches, config.searches, "tuning.searches"),
        ),
        nn=nn.but(datasets=expand_names(nn.datasets, config.datasets), budget=_budgets(nn, config)),
    )


def _budgets(nn: NetworkSettings, shared: SharedSettings) -> int | dict[str, int]:
    """A mapping may name searches that the run leaves out, so that a preset's serves any."""
    if not isinstance(nn.budget, dict):
        return nn.budget
    budgets = {
        match_searches([name], shared.searches, "nn.budget")[0]: count
        for name, count in nn.budget.items()
    }
    if budgets.get(GRID, nn.space.size) != nn.space.size:
        raise UserError(
            f"nn.budget: the grid takes all {nn.space.size:,} networks of nn.space. Remove its key."
        )
    if lacking := [name for name in nn.searches if name not in (*budgets, GRID)]:
        raise UserError(f"nn.budget has no number for {listed(lacking)}. Add one for each search.")
    return budgets


def _merged(*layers: Mapping[str, Any]) -> Config:
    return checked(Config, reduce(merge_layers, layers, read_config(DEFAULTS)))


def _on_the_compared_protocol(config: Config, layers: Sequence[Mapping[str, Any]]) -> Config:
    """The compared study takes the place of our defaults, and the user may not depart from it."""
    given = {key for layer in layers for key in layer.get("tuning") or {}}
    declared = list(config.searches) if "searches" not in given else []
    searches = match_searches(
        declared or config.tuning.searches, config.searches, "tuning.searches"
    )
    study = joining.study_to_join(config.tuning.but(searches=searches), "spaces" not in given)
    config = _merged(joining.defaults_from(study, config.tuning, config), *layers)
    joining.refuse_other_protocol(study, config.tuning, config.seed)
    if not config.tuning.datasets:
        raise UserError(
            f"none of the datasets of “{study.name}” is left to compare on. Declare its own ones "
            "under `datasets:`, and relax `max_rows` and `exclude`."
        )
    is_chosen = declared or "searches" in given
    tuning = config.tuning.but(searches=searches if is_chosen else study.searches[:1])
    return config.but(
        tuning=tuning.but(algorithms=joining.algorithms_to_run(study, tuning, config))
    )
