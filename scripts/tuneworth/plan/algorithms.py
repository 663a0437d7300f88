"""The algorithms of a study: the catalog's and the user's, each with the space to search."""

import json
from typing import Any

from tuneworth import catalog
from tuneworth.core.errors import UserError, match_name
from tuneworth.core.seeds import canonical
from tuneworth.plan.config import Config
from tuneworth.plan.validation import literal

Algorithm = dict[str, Any]


def plan_algorithms(config: Config) -> dict[str, Algorithm]:
    """By name, in the catalog's order and then the user's."""
    spaces = config["tuning"]["spaces"]
    known = {name: _built_in(name, spaces) for name in catalog.entries("algorithms")}
    for name, declared in sorted(config["algorithms"].items()):
        spelled = next((key for key in known if key.casefold() == name.casefold()), name)
        known[spelled] = _own(spelled, declared, known.get(spelled, {}))
    chosen = set()
    for name in config["tuning"]["algorithms"]:
        if name.strip().casefold() == "all":
            chosen |= {key for key, algorithm in known.items() if "space" in algorithm}
        else:
            chosen.add(match_name(name, known, "algorithm"))
    for name in sorted(chosen):
        if "space" not in known[name]:
            raise UserError(
                f"{name} has no {spaces} space. Give it one under `algorithms:`, "
                "or change tuning.spaces."
            )
    return {name: algorithm for name, algorithm in known.items() if name in chosen}


def _built_in(name: str, spaces: str) -> Algorithm:
    algorithm = catalog.entries("algorithms")[name] | {"name": name}
    practical = algorithm.pop("practical", None)
    if spaces == "paper":
        return algorithm
    algorithm.pop("inert", None)
    algorithm.pop("space", None)
    return algorithm | {"space": practical, "default_first": True} if practical else algorithm


def _own(name: str, declared: Algorithm, built_in: Algorithm) -> Algorithm:
    # The catalog's translation and traits describe its own class, and no other.
    inherits = all(declared.get(key) in (None, built_in.get(key)) for key in ("class", "task"))
    base = built_in if inherits else {key: built_in[key] for key in ("task",) if built_in}
    algorithm: Algorithm = base | declared | {"name": name, "space": literal(declared["space"])}
    if "fixed" in declared:
        algorithm["fixed"] = base.get("fixed", {}) | literal(declared["fixed"])
        algorithm.pop("deterministic", None)
    algorithm.pop("inert", None)
    for key in ("class", "task"):
        if key not in algorithm:
            raise UserError(f"algorithms.{name} needs a `{key}`.")
    if not all(map(str.isidentifier, parts := algorithm["class"].split("."))) or len(parts) < 2:
        raise UserError(f"algorithms.{name}.class must be an import path, like my_module.MyModel.")
    for parameter, dimension in algorithm["space"].items():
        _check_dimension(f"algorithms.{name}.space.{parameter}", dimension)
    _check_storable(name, algorithm)
    return algorithm


def _check_dimension(where: str, dimension: Any) -> None:
    if isinstance(dimension, list):
        return
    bounds = [dimension[kind] for kind in ("int", "float") if kind in dimension]
    if len(bounds) != 1:
        raise UserError(f"{where} needs either `int: [low, high]` or `float: [low, high]`.")
    low, high = bounds[0]
    if low > high:
        raise UserError(f"{where}: the range is reversed. Write [{high}, {low}].")
    if dimension.get("log") and low <= 0:
        raise UserError(f"{where}: a log range must start above 0, not at {low}.")


def _check_storable(name: str, algorithm: Algorithm) -> None:
    """Parameters travel as JSON, which would turn {0: 1} into {"0": 1} in silence."""
    values = [algorithm["space"], algorithm.get("fixed", {})]
    try:
        storable = json.loads(canonical(values)) == values
    except (TypeError, ValueError):
        storable = False
    if not storable:
        raise UserError(
            f"algorithms.{name}: a value must be text, a finite number, true, false, null, a list, "
            "or a mapping with text keys. For any other, subclass the estimator in a .py file."
        )
