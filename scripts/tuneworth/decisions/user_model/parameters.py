"""Apply a trial's parameters to the user's model, and leave out those that would do nothing."""

from copy import deepcopy
from typing import Any

from tuneworth.core.struct import Params
from tuneworth.decisions.settings import OBJECT, Learner
from tuneworth.decisions.user_model.last_step import LastStep
from tuneworth.decisions.user_model.model import UserModel
from tuneworth.models.composition import unfitted_copy


def as_arguments(params: Params, choices: dict[str, Any]) -> Params:
    """Return stored parameters for `set_params`, with lists as tuples and objects restored."""

    def argument(value: Any) -> Any:
        if isinstance(value, dict) and value.keys() == {OBJECT}:
            return deepcopy(choices[value[OBJECT]])
        return tuple(value) if isinstance(value, list) else value

    return {name: argument(value) for name, value in params.items()}


def configured(user: UserModel, params: Params) -> Any:
    """Return an unfitted copy of the user's model with these parameters."""
    model = unfitted_copy(user.estimator)
    return model.set_params(**as_arguments(params, user.choices)) if params else model


def ignored_parameters(user: UserModel, params: Params) -> dict[str, str]:
    """Return the parameters that have no effect in this configuration, each with the reason."""
    if (last := _last_step(user, params)) is None:
        return {}
    reasons = last.library.ignored_parameters(last.settings)
    return {
        last.prefix + name: why for name, why in reasons.items() if last.prefix + name in params
    }


def usable_params(baseline: Learner, params: Params) -> Params | None:
    """Return the parameters that have an effect, or None if the library rejects the combination."""
    user = baseline.user_model
    ignored = ignored_parameters(user, params)
    effective = {name: value for name, value in params.items() if name not in ignored}
    for candidate in (params, effective):
        last = _last_step(user, candidate)
        if last and last.library.rejects(last.settings):
            return None
    # Leaving a parameter out restores the user's value, which must have no effect either.
    still_ignored = last is None or ignored.keys() <= {
        last.prefix + name for name in last.library.ignored_parameters(last.settings)
    }
    return effective if still_ignored else params


def _last_step(user: UserModel, params: Params) -> LastStep | None:
    try:
        return LastStep.of(configured(user, params))
    except Exception:  # The trial will fail in the same way, and record the cause.
        return None


def set_params_call(baseline: Learner, params: Params) -> str:
    """Return the `set_params` call for the values that differ from the user's, or "" if none do."""
    own = baseline.start.items()
    changed = {name: value for name, value in params.items() if (name, value) not in own}
    arguments = sorted(as_arguments(changed, baseline.user_model.choices).items())
    spelled = [f"{name}={value!r}" for name, value in arguments if name.isidentifier()]
    if odd := {name: value for name, value in arguments if not name.isidentifier()}:
        spelled.append(f"**{odd!r}")
    return f"set_params({', '.join(spelled)})" if spelled else ""
