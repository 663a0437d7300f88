"""This module loads and validates the complete config of a run."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

from tuneworth.config.loading import DEFAULTS, merge_layers, read_config
from tuneworth.config.shared import SharedSettings
from tuneworth.core.errors import UserError
from tuneworth.core.validation import checked
from tuneworth.core.wording import listed
from tuneworth.decision_study.settings import DecideSettings
from tuneworth.networks.settings import GRID, NetworkSettings
from tuneworth.search.registry import match_searches
from tuneworth.sources.catalog import expand_names
from tuneworth.tuning import compare_with
from tuneworth.tuning.settings import TuningSettings


class Config(SharedSettings):
    """The complete config has the shared settings, and a section for each study."""

    decide: DecideSettings
    tuning: TuningSettings
    nn: NetworkSettings


def load_config(*layers: Mapping[str, Any]) -> Config:
    """Merge the layers in order over the defaults, and return the validated config.

    The names of datasets and searches are expanded and given their canonical spelling.
    """
    config = _merge_over_defaults(*layers)
    if config.tuning.compare_with and config.tuning.datasets:
        config = _with_compared_protocol(config, layers)
    tuning = config.tuning
    nn = config.nn.but(
        searches=match_searches(
            config.nn.searches, config.searches, "nn.searches", has_resource=True
        )
    )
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
            budget=_checked_nn_budget(nn, config),
        ),
    )


def _checked_nn_budget(nn: NetworkSettings, shared: SharedSettings) -> int | dict[str, int]:
    """Return `nn.budget`, after checking that a mapping has a number for every search.

    A mapping may also name searches that are not run, so that a preset's budgets work with any
    choice of searches.
    """
    if not isinstance(nn.budget, dict):
        return nn.budget
    budgets = {
        match_searches([name], shared.searches, "nn.budget", has_resource=True)[0]: count
        for name, count in nn.budget.items()
    }
    if budgets.get(GRID, nn.space.size) != nn.space.size:
        raise UserError(
            f"nn.budget: the grid takes all {nn.space.size:,} networks of nn.space. Remove its key."
        )
    if missing := [name for name in nn.searches if name not in (*budgets, GRID)]:
        raise UserError(f"nn.budget has no number for {listed(missing)}. Add one for each search.")
    return budgets


def _merge_over_defaults(*layers: Mapping[str, Any]) -> Config:
    return checked(Config, reduce(_merge_layer, layers, read_config(DEFAULTS)))


def _merge_layer(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """Merge a layer over `base`. The first to name an `nn.model` drops the space of our network."""
    ours, theirs = base.get("nn"), layer.get("nn")
    if isinstance(ours, Mapping) and isinstance(theirs, Mapping) and theirs.get("model"):
        base = {**base, "nn": ours if ours.get("model") else {**ours, "space": {}}}
    return merge_layers(base, layer)


def _with_compared_protocol(config: Config, layers: Sequence[Mapping[str, Any]]) -> Config:
    """Return the config for a run that is compared with the study in `tuning.compare_with`.

    That study's protocol replaces our defaults. A layer that departs from the protocol raises a
    UserError, because the scores would not be comparable.
    """
    given_keys = {key for layer in layers for key in layer.get("tuning") or {}}
    unpruned = [name for name, search in config.searches.items() if not search.pruner]
    user_searches = unpruned if "searches" not in given_keys else []
    searches = match_searches(
        user_searches or config.tuning.searches, config.searches, "tuning.searches"
    )
    study = compare_with.load_compared_study(
        config.tuning.but(searches=searches), "spaces" not in given_keys
    )
    config = _merge_over_defaults(compare_with.defaults_from(study, config.tuning, config), *layers)
    compare_with.refuse_other_protocol(study, config.tuning, config.seed)
    if not config.tuning.datasets:
        raise UserError(
            f"none of the datasets of “{study.name}” is left to compare on. Declare its own ones "
            "under `datasets:`, and relax `max_rows` and `exclude`."
        )
    user_chose_searches = user_searches or "searches" in given_keys
    tuning = config.tuning.but(searches=searches if user_chose_searches else study.searches[:1])
    return config.but(
        tuning=tuning.but(algorithms=compare_with.algorithms_to_run(study, tuning, config))
    )
