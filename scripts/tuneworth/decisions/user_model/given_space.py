"""Convert a search space from scikit-learn's, SciPy's or Optuna's form into that of a config."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from optuna import distributions

from tuneworth.core.errors import UserError
from tuneworth.decisions.settings import OBJECT
from tuneworth.search.bounds import is_logarithmic

_TAIL = 0.01  # This share is cut from each open end of a SciPy distribution.


def declared_space(space: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the space, and the choices in it that JSON cannot hold, by their repr."""
    if not isinstance(space, Mapping):
        raise UserError('`space` must be one mapping, like {"model__C": [0.1, 1, 10]}.')
    objects: dict[str, Any] = {}
    return {name: _dimension(given, objects) for name, given in space.items()}, objects


def _dimension(given: Any, objects: dict[str, Any]) -> Any:
    if isinstance(given, distributions.IntDistribution | distributions.FloatDistribution):
        is_whole = isinstance(given, distributions.IntDistribution)
        if given.step in (None, 1 if is_whole else None):
            return {"int" if is_whole else "float": [given.low, given.high], "log": given.log}
        assert given.step
        given = np.arange(given.low, given.high + given.step / 2, given.step).round(12)
        given = given.astype(int) if is_whole else given
    if hasattr(given, "ppf"):
        return _range_of(given)
    if isinstance(given, Mapping):
        return given
    choices = getattr(given, "choices", given)
    is_many = (
        isinstance(choices, Iterable)
        and not isinstance(choices, str)
        and not hasattr(choices, "fit")
    )
    return [_choice(choice, objects) for choice in (choices if is_many else [choices])]


def _range_of(distribution: Any) -> dict[str, Any]:
    """Return a SciPy distribution's range, which is logarithmic if that suits its median better."""
    is_continuous, (low, high) = hasattr(distribution, "pdf"), map(float, distribution.support())
    if not math.isfinite(high):
        high = float(distribution.ppf(1 - _TAIL))
        low = float(distribution.ppf(_TAIL)) if is_continuous else low
    if not math.isfinite(low):
        low = float(distribution.ppf(_TAIL))
    is_log = is_logarithmic(low, float(distribution.median()), high)
    if is_continuous:
        return {"float": [low, high], "log": is_log}
    return {"int": [int(low), int(high)], "log": is_log}


def _choice(value: Any, objects: dict[str, Any]) -> Any:
    """Return a choice as JSON. Any other object is added to `objects`, and named by its repr."""
    value = value.item() if isinstance(value, np.generic) else value
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, tuple) and all(isinstance(item, int | float) for item in value):
        return list(value)
    objects[repr(value)] = value
    return {OBJECT: repr(value)}
