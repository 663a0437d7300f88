"""The search space of the user's model: the one that they gave, or else ours for its last step."""

import math
import random
import sys
from copy import deepcopy
from dataclasses import replace
from typing import Any

from tuneworth.core.errors import UserError, suggest
from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params, Task
from tuneworth.data.dataset import Dataset
from tuneworth.decisions.catalog import portfolio
from tuneworth.decisions.settings import Learner
from tuneworth.decisions.user_model.last_step import LastStep
from tuneworth.decisions.user_model.parameters import ignored_parameters, usable_params
from tuneworth.decisions.user_model.ranges import range_limits, scaled, with_own_value
from tuneworth.models.catalog import catalog
from tuneworth.search.spaces import Choice, Space, parse_space, sample

_FIRST_TRIALS = 2  # The search starts with this many entries of the portfolio.
_USUAL_PROGRESS = 10  # A booster's rounds times its learning rate are usually about this.
_DRAWS = 30  # A parameter that has no effect in this many random configurations never has one.


def with_search_space(baseline: Learner, table: Dataset) -> Learner:
    """Return the user's model with its search space, its own values and its first trials."""
    user = baseline.user_model
    if user.is_frozen:
        if baseline.space:
            raise UserError("decide.space: your model is frozen, so it cannot be tuned.")
        return baseline
    last = LastStep.of(user.estimator)
    algorithm, entry = _catalog_entry(last, table.task)
    factors = dict.fromkeys(entry.get("target_units", []), _target_scale(table, last))
    if baseline.space:
        baseline = _with_given_space(baseline, last)
    elif user.search_space:
        baseline = _with_space_of_search(baseline, last)
    else:
        baseline = _with_our_space(baseline, last, entry.get("space", {}), factors, table)
    if user.unfitted_search is not None:  # Its first trial is the whole search, with no one point.
        baseline = baseline.but(start={})
    if any(last.prefix.startswith(f"{name}__") for name in baseline.space):
        return baseline  # The search replaces the last step, so the portfolio does not apply.
    entries = [entry.params for entry in portfolio().entries if entry.algorithm == algorithm]
    firsts: list[Params] = []
    for params in entries:
        params = params | {name: params[name] * factors[name] for name in factors.keys() & params}
        first = usable_params(baseline, _within_space(params, last, baseline))
        if first and first not in [baseline.start, *firsts]:
            firsts.append(first)
    return baseline.but(portfolio=firsts[:_FIRST_TRIALS])


def _with_given_space(baseline: Learner, last: LastStep) -> Learner:
    values = _nested_parameters(baseline.user_model.estimator)
    for name in sorted(baseline.space.keys() - values.keys() - last.parameters):
        nested = [known for known in values.keys() | last.parameters if known.endswith(f"__{name}")]
        hint = f"Did you mean {min(nested)!r}?" if nested else suggest(name, sorted(values))
        raise UserError(f"decide.space: your model has no parameter {name!r}. {hint}")
    baseline = baseline.but(user_model=replace(baseline.user_model, has_given_space=True))
    for name, reason in _never_effective(baseline).items():
        raise UserError(
            f"decide.space: {name} has no effect while {reason}. Change that in your model or in "
            f"the space, or take {name} out of the space."
        )
    return baseline.but(start=_own_values(baseline))


def _with_space_of_search(baseline: Learner, last: LastStep) -> Learner:
    """Return the model with its search's space, without the parameters that can have no effect."""
    baseline = baseline.but(space=baseline.user_model.search_space)
    idle = _never_effective(baseline)
    space = {name: values for name, values in baseline.space.items() if name not in idle}
    return _with_given_space(baseline.but(space=space), last)


def _with_our_space(
    baseline: Learner, last: LastStep, space: Params, factors: dict[str, float], table: Dataset
) -> Learner:
    ours = Learner.model_validate({"name": "", "class": "", "space": space}).space
    names = {last.nested(name): name for name in ours if last.nested(name) in last.parameters}
    nested = {key: scaled(ours[name], factors.get(name, 1)) for key, name in names.items()}
    own = _own_values(baseline.but(space=nested))
    nested = {
        key: with_own_value(nested[key], own[key]) if key in own else nested[key] for key in nested
    }
    idle = _never_effective(baseline.but(space=nested))
    nested = {key: dimension for key, dimension in nested.items() if key not in idle}
    limits = {
        key: found
        for key, dimension in nested.items()
        if (found := range_limits(names[key], dimension, table.training_rows))
    }
    baseline = baseline.but(
        space=nested, user_model=replace(baseline.user_model, range_limits=limits)
    )
    return baseline.but(start=_own_values(baseline))


def _catalog_entry(last: LastStep, task: Task) -> tuple[str | None, Params]:
    """Return the name and the `baseline` block of the algorithm that the last step belongs to."""
    for algorithm, entry in catalog().items():
        path = entry.classes.get(task, "")
        is_imported = path.split(".")[0] in sys.modules  # If not, the model is of another library.
        if entry.baseline and is_imported and isinstance(last.estimator, import_object(path)):
            return algorithm, deepcopy(entry.declared("baseline", task))
    return None, {}


def _target_scale(table: Dataset, last: LastStep) -> float:
    """Return the power of ten nearest to the spread of the last step's target."""
    if table.labels or last.has_transformed_target:
        return 1
    return float(10 ** round(math.log10(table.y[: table.training_rows].std())))


def _nested_parameters(model: Any) -> Params:
    return dict(model.get_params()) if hasattr(model, "get_params") else {}


def _own_values(baseline: Learner) -> Params:
    """Return the user's values of the parameters in the space, as far as JSON can hold them."""
    values = _nested_parameters(baseline.user_model.estimator)
    own = {name: values[name] for name in baseline.space if name in values}
    own = {name: list(value) if isinstance(value, tuple) else value for name, value in own.items()}
    return {name: value for name, value in own.items() if _is_plain(value)}


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str)


def _never_effective(baseline: Learner) -> dict[str, str]:
    """Return the parameters that the library ignores all over the space, each with the reason."""
    space, rng = parse_space(baseline.space), random.Random(0)
    ignored = dict.fromkeys(space, "")
    for _ in range(_DRAWS):
        reasons = ignored_parameters(baseline.user_model, sample(space, rng))
        if not (ignored := {name: reasons[name] for name in ignored if name in reasons}):
            break
    return ignored


def _within_space(entry: Params, last: LastStep, baseline: Learner) -> Params:
    """Return the configuration of the space that is nearest to an entry of the portfolio."""
    if rounds := last.library.rounds_parameter:
        entry = entry | {rounds: round(_USUAL_PROGRESS / entry["learning_rate"])}
    wanted = {last.nested(name): value for name, value in entry.items()}
    space: Space = parse_space(baseline.space)
    params = {}
    for name, dimension in space.items():
        options = [wanted[name]] if name in wanted else []
        if isinstance(dimension, Choice):
            options += dimension.values
        else:
            options += [
                baseline.start.get(name),
                float(f"{dimension.at(0.5):.3g}"),
                dimension.at(0.5),
            ]
        chosen = next(value for value in options if value in dimension)
        params[name] = int(chosen) if getattr(dimension, "integer", False) else chosen
    return params
