"""The space in which the user's own model is tuned: the catalog's for its last step, and theirs."""

import sys
from copy import deepcopy
from typing import Any, NamedTuple

from tuneworth.core.errors import UserError, suggest
from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params, Task
from tuneworth.decisions.catalog import portfolio
from tuneworth.decisions.settings import OBJECT, Learner
from tuneworth.models.catalog import catalog
from tuneworth.models.libraries import library_of
from tuneworth.search.settings import DeclaredDimension
from tuneworth.search.spaces import Choice, Space, parse_space

# Those that only wrap another estimator, and the parameter that holds it.
_WRAPPERS = {
    "TransformedTargetRegressor": "regressor",
    "CalibratedClassifierCV": "estimator",
    "FixedThresholdClassifier": "estimator",
    "TunedThresholdClassifierCV": "estimator",
    "OneVsRestClassifier": "estimator",
}
_FIRST_TRIALS = 2  # from the portfolio
_USUAL_PROGRESS = 10  # a booster's rounds times its learning rate


class LastStep(NamedTuple):
    prefix: str  # of its parameters' nested names
    estimator: Any

    @classmethod
    def of(cls, model: Any, prefix: str = "") -> "LastStep":
        if hasattr(model, "steps"):
            name, inner = model.steps[-1]
        elif name := _WRAPPERS.get(type(model).__name__):
            inner = getattr(model, name)
        else:
            return cls(prefix, model)
        is_estimator = hasattr(inner, "fit")  # a wrapper may leave it to its default
        return cls.of(inner, f"{prefix}{name}__") if is_estimator else cls(prefix, model)

    @property
    def parameters(self) -> set[str]:
        """By their nested names. A booster takes more than it lists."""
        known = library_of("", self.estimator).parameter_names(type(self.estimator)) or set()
        return {self.prefix + name for name in known | _values(self.estimator).keys()}

    def nested(self, name: str) -> str:
        """LightGBM would heed only one spelling, so where the user has another, theirs is used."""
        synonyms = library_of("", self.estimator).synonyms().values()
        spellings = next((set(one) for one in synonyms if name in one), set())
        theirs = spellings & _values(self.estimator).keys()
        return self.prefix + min(theirs - {name}, default=name)


def with_space(baseline: Learner, model: Any, task: Task) -> Learner:
    """The baseline, with its whole space, its own values in that, and its first trials."""
    last, values = LastStep.of(model), _values(model)
    _refuse_unknown_names(baseline, values.keys() | last.parameters)
    is_replaced = any(last.prefix.startswith(f"{name}__") for name in baseline.space)
    algorithm, known = (None, {}) if is_replaced else _known_space(last, task)
    start = {name: _as_stored(values[name]) for name in values.keys() & {*known, *baseline.space}}
    start = {name: value for name, value in start.items() if _is_plain(value)}
    declared = {name: _with_own_value(one, name, start) for name, one in known.items()}
    declared |= baseline.space
    entries = [one.params for one in portfolio().entries if one.algorithm == algorithm]
    firsts = [_first_trial(one, last, parse_space(declared), start) for one in entries]
    distinct = [one for at, one in enumerate(firsts) if one and one not in [start, *firsts[:at]]]
    return baseline.but(space=declared, start=start, portfolio=distinct[:_FIRST_TRIALS])


def as_arguments(params: Params, objects: dict[str, Any]) -> Params:
    """For `set_params`. A record holds a tuple as a list, and any other object as its repr."""

    def argument(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {OBJECT}:
            return deepcopy(objects[value[OBJECT]])
        return tuple(value) if isinstance(value, list) else value

    return {name: argument(value) for name, value in params.items()}


def set_params_call(baseline: Learner, params: Params) -> str:
    """With only the values that differ from the user's own. Empty if none does."""
    changed = {
        name: one for name, one in params.items() if (name, one) not in baseline.start.items()
    }
    arguments = sorted(as_arguments(changed, baseline.objects).items())
    spelled = [f"{name}={value!r}" for name, value in arguments if name.isidentifier()]
    odd = {name: value for name, value in arguments if not name.isidentifier()}
    spelled += [f"**{odd!r}"] * bool(odd)
    return f"set_params({', '.join(spelled)})" if spelled else ""


def _values(model: Any) -> Params:
    return model.get_params() if hasattr(model, "get_params") else {}


def _refuse_unknown_names(baseline: Learner, names: set[str]) -> None:
    for name in baseline.space.keys() - names:
        nested = [one for one in names if one.endswith(f"__{name}")]
        hint = f"Did you mean {min(nested)!r}?" if nested else suggest(name, sorted(names))
        raise UserError(f"decide.space: your model has no parameter {name!r}. {hint}")


def _known_space(last: LastStep, task: Task) -> tuple[str | None, dict[str, DeclaredDimension]]:
    for algorithm, entry in catalog().items():
        path = entry.classes.get(task, "")
        is_loaded = path.split(".")[0] in sys.modules  # or else the model is not of that library
        if entry.baseline and is_loaded and isinstance(last.estimator, import_object(path)):
            space = Learner(name=algorithm, **entry.declared("baseline", task)).space
            nested = {last.nested(name): dimension for name, dimension in space.items()}
            return algorithm, {name: nested[name] for name in nested.keys() & last.parameters}
    return None, {}


def _as_stored(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def _with_own_value(dimension: DeclaredDimension, name: str, start: Params) -> DeclaredDimension:
    """Widened, so that the search can stay near the user's value."""
    if name not in start:
        return dimension
    own = start[name]
    if isinstance(dimension, list):
        return dimension + [own] * (own not in dimension)
    key = "integers" if dimension.integers else "floats"
    low, high = getattr(dimension, key)
    if type(own) not in ((int,) if dimension.integers else (int, float)) or own <= 0:
        return dimension
    if high == 1 and own > 1:  # we search it as a share, and the user gave a count
        return dimension
    return dimension.but(**{key: [min(low, own), max(high, own)]})


def _first_trial(entry: Params, last: LastStep, space: Space, start: Params) -> Params:
    """An entry of the portfolio, as far as the space allows."""
    if rounds := library_of("", last.estimator).rounds_parameter:
        entry = entry | {rounds: round(_USUAL_PROGRESS / entry["learning_rate"])}
    wanted, params = {last.nested(name): value for name, value in entry.items()}, {}
    for name, dimension in space.items():
        options = [wanted[name]] if name in wanted else []
        if isinstance(dimension, Choice):
            options += dimension.values
        else:
            options += [start.get(name), dimension.at(0.5)]
        chosen = next(value for value in options if value in dimension)
        params[name] = int(chosen) if getattr(dimension, "integer", False) else chosen
    return params
