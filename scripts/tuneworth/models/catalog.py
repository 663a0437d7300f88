"""This module loads the built-in algorithms, and chooses those that the tuning study runs."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import yaml

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.struct import Struct, Task
from tuneworth.models.costs import FitCost
from tuneworth.models.settings import DECIDE_ONLY, Algorithm, OwnAlgorithm

_TASKS = get_args(Task)


class CatalogEntry(Struct):
    """An entry of algorithms.yaml describes one algorithm. That file explains the fields."""

    classes: dict[Task, str]
    extra: str | None = None
    default_cost: FitCost | None = None
    decide: dict[str, Any] = {}
    tuning: dict[str, Any] = {}
    baseline: dict[str, Any] = {}

    def declared(
        self, study: Literal["decide", "tuning", "baseline"], task: Task
    ) -> dict[str, Any]:
        """Return the class and the settings that the entry declares for one study and task."""
        section = getattr(self, study)
        settings = {key: value for key, value in section.items() if key not in _TASKS}
        for key, value in section.get(task, {}).items():
            settings[key] = (
                settings[key] | value if key in settings and isinstance(value, dict) else value
            )
        return {"class": self.classes[task]} | settings


@cache
def catalog() -> dict[str, CatalogEntry]:
    """Return the entries of algorithms.yaml by name."""
    entries = yaml.safe_load(Path(__file__).with_name("algorithms.yaml").read_bytes())
    return {name: CatalogEntry(**entry) for name, entry in entries.items()}


def default_fit_cost(name: str) -> FitCost:
    """Return the coefficients that predict the time of an entry's fit with default parameters."""
    cost = catalog()[name].default_cost
    assert cost is not None, f"algorithms.yaml gives {name} no default_cost."
    return cost


@cache
def built_in_algorithms() -> dict[str, Algorithm]:
    """Return the tuning study's algorithms: those of Sipper's Table 1, and then the others."""
    algorithms = [
        Algorithm.model_validate(
            {"name": path.rpartition(".")[2], "task": task} | entry.declared("tuning", task)
        )
        for entry in catalog().values()
        if entry.tuning
        for task, path in entry.classes.items()
    ]
    algorithms.sort(key=lambda algorithm: (not algorithm.space, algorithm.task, algorithm.name))
    return {algorithm.name: algorithm for algorithm in algorithms}


def choose_algorithms(
    names: list[str], spaces: str, own: Mapping[str, OwnAlgorithm], tasks: Collection[str] = ()
) -> dict[str, Algorithm]:
    """Return the named algorithms, with the built-in ones first and then the user's.

    `spaces` is "paper" or "practical", `own` is the config's `algorithms` section, and `tasks` are
    the tasks of the study's datasets.
    """
    known = {name: _with_space(entry, spaces) for name, entry in built_in_algorithms().items()}
    for name, declared in sorted(own.items()):
        spelled = next((key for key in known if key.casefold() == name.casefold()), name)
        known[spelled] = _from_config(spelled, declared, known.get(spelled))
    chosen = set()
    for name in names:
        if name.strip().casefold() == "all":
            chosen |= {key for key, algorithm in known.items() if algorithm.space}
        else:
            chosen.add(match_name(name, known, "algorithm"))
    if without_space := sorted(name for name in chosen if not known[name].space):
        raise UserError(
            f"{without_space[0]} has no {spaces} space. Give it one under `algorithms:`, "
            "or change tuning.spaces."
        )
    _refuse_decide_only_keys(own, chosen, tasks)
    return {name: algorithm for name, algorithm in known.items() if name in chosen}


def _refuse_decide_only_keys(
    own: Mapping[str, OwnAlgorithm], chosen: Collection[str], tasks: Collection[str]
) -> None:
    """Raise a UserError if the tuning study would run an algorithm and ignore one of its keys."""
    for name, declared in own.items():
        keys = [key for key in DECIDE_ONLY if getattr(declared, key)]
        has_dataset = declared.task in tasks if declared.task else bool(tasks)
        is_chosen = name.casefold() in map(str.casefold, chosen)
        if keys and has_dataset and is_chosen:
            raise UserError(
                f"algorithms.{name}: only decide follows `{keys[0]}`. Remove that key, or list the "
                "other algorithms under tuning.algorithms."
            )


def _with_space(algorithm: Algorithm, spaces: str) -> Algorithm:
    """Return the algorithm with the paper's space or with its practical space."""
    if spaces == "paper":
        return algorithm
    algorithm = algorithm.but(space=algorithm.practical, inert={})
    return algorithm.but(default_first=True) if algorithm.space else algorithm


def _from_config(name: str, declared: OwnAlgorithm, built_in: Algorithm | None) -> Algorithm:
    """Build an algorithm from a config's entry, on top of the built-in one of that name."""
    base = built_in.given() if built_in else {}
    given = {
        key: value
        for key, value in declared.given().items()
        if value is not None and key not in DECIDE_ONLY
    }
    # The built-in entry's adapter and properties do not apply to another class or task.
    if built_in and any(given.get(key, base[key]) != base[key] for key in ("class_path", "task")):
        base = {"task": built_in.task}
    if "fixed" in given:
        given["fixed"] = base.get("fixed", {}) | declared.fixed
        base.pop("deterministic", None)
    for key in ("class_path", "task"):
        if key not in base | given:
            raise UserError(f"algorithms.{name} needs a `{key.removesuffix('_path')}`.")
    return Algorithm.model_validate(base | given | {"name": name, "inert": {}})
