"""The built-in algorithms, and the tuning study's choice among them and the user's own."""

from collections.abc import Collection, Mapping
from functools import cache
from pathlib import Path
from typing import Any, Literal, get_args

import yaml

from tuneworth.core.errors import UserError, match_name
from tuneworth.core.struct import Struct, Task
from tuneworth.models.settings import DECIDE_ONLY, Algorithm, OwnAlgorithm

_TASKS = get_args(Task)


class Entry(Struct):
    """All that is known of one algorithm. algorithms.yaml explains the fields."""

    classes: dict[Task, str]
    extra: str | None = None
    decide: dict[str, Any] = {}
    tuning: dict[str, Any] = {}
    baseline: dict[str, Any] = {}

    def declared(
        self, study: Literal["decide", "tuning", "baseline"], task: Task
    ) -> dict[str, Any]:
        """Its class and the study's keys, for one task."""
        block = getattr(self, study)
        keys = {key: value for key, value in block.items() if key not in _TASKS}
        for key, value in block.get(task, {}).items():
            keys[key] = keys[key] | value if key in keys and isinstance(value, dict) else value
        return {"class": self.classes[task]} | keys


@cache
def catalog() -> dict[str, Entry]:
    entries = yaml.safe_load(Path(__file__).with_name("algorithms.yaml").read_bytes())
    return {name: Entry(**entry) for name, entry in entries.items()}


@cache
def built_in_algorithms() -> dict[str, Algorithm]:
    """The tuning study's, in the order of Table 1, and then those that it lacks."""
    algorithms = [
        Algorithm.model_validate(
            {"name": path.rpartition(".")[2], "task": task} | entry.declared("tuning", task)
        )
        for entry in catalog().values()
        if entry.tuning
        for task, path in entry.classes.items()
    ]
    algorithms.sort(key=lambda one: (not one.space, one.task, one.name))
    return {one.name: one for one in algorithms}


def choose_algorithms(
    names: list[str], spaces: str, own: Mapping[str, OwnAlgorithm], tasks: Collection[str] = ()
) -> dict[str, Algorithm]:
    """By name, in the catalog's order and then the user's. `tasks` are those that will be run."""
    known = {name: _with_space(entry, spaces) for name, entry in built_in_algorithms().items()}
    for name, declared in sorted(own.items()):
        spelled = next((key for key in known if key.casefold() == name.casefold()), name)
        known[spelled] = _own(spelled, declared, known.get(spelled))
    chosen = set()
    for name in names:
        if name.strip().casefold() == "all":
            chosen |= {key for key, algorithm in known.items() if algorithm.space}
        else:
            chosen.add(match_name(name, known, "algorithm"))
    if lacking := sorted(name for name in chosen if not known[name].space):
        raise UserError(
            f"{lacking[0]} has no {spaces} space. Give it one under `algorithms:`, "
            "or change tuning.spaces."
        )
    for name, declared in own.items():
        keys = [key for key in DECIDE_ONLY if getattr(declared, key)]
        if (
            keys
            and (declared.task in tasks or (tasks and not declared.task))
            and name.casefold() in map(str.casefold, chosen)
        ):
            raise UserError(
                f"algorithms.{name}: only decide follows `{keys[0]}`. Remove that key, or list the "
                "other algorithms under tuning.algorithms."
            )
    return {name: algorithm for name, algorithm in known.items() if name in chosen}


def _with_space(algorithm: Algorithm, spaces: str) -> Algorithm:
    if spaces == "paper":
        return algorithm
    algorithm = algorithm.but(space=algorithm.practical, inert={})
    return algorithm.but(default_first=True) if algorithm.space else algorithm


def _own(name: str, declared: OwnAlgorithm, built_in: Algorithm | None) -> Algorithm:
    base = built_in.given() if built_in else {}
    given = {
        key: value
        for key, value in declared.given().items()
        if value is not None and key not in DECIDE_ONLY
    }
    # The catalog's adapter and traits describe its own class, and no other.
    if built_in and any(given.get(key, base[key]) != base[key] for key in ("class_path", "task")):
        base = {"task": built_in.task}
    if "fixed" in given:
        given["fixed"] = base.get("fixed", {}) | declared.fixed
        base.pop("deterministic", None)
    for key in ("class_path", "task"):
        if key not in base | given:
            raise UserError(f"algorithms.{name} needs a `{key.removesuffix('_path')}`.")
    return Algorithm.model_validate(base | given | {"name": name, "inert": {}})
