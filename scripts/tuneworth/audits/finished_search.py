"""A finished search of any library, reduced to what an audit needs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.search.settings import DeclaredDimension

NO_FINISHED_TRIAL = "the search has no completed trial with a score, so there is nothing to audit."


@dataclass(frozen=True, eq=False)
class FinishedSearch:
    """The lists and arrays have an entry for each trial, in the order in which they ended."""

    name: str
    values: Array  # These are the objective's values. A failed or pruned trial has NaN.
    is_maximised: bool
    params: list[Params]
    space: dict[str, DeclaredDimension]  # Its choices are those of `as_choice`.
    pruned: int = 0
    seconds: Array | None = None
    fold_scores: Array | None = None  # There is a column for each fold, with NaN where unknown.
    scoring: Any = None  # This is the scikit-learn scorer or its name, if the search tells.
    is_exhausted: bool = False  # It has tried every configuration of its space.
    is_halving: bool = False  # These trials are only the last round of successive halving.
    # A fitted scikit-learn search also has its estimator and its `cv`.
    estimator: Any = field(default=None, repr=False)
    cv: Any = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if not np.isfinite(self.values).any():
            raise UserError(NO_FINISHED_TRIAL)

    @property
    def sign(self) -> int:
        return 1 if self.is_maximised else -1

    @cached_property
    def scores(self) -> Array:
        """The values, negated if need be so that higher is better."""
        return np.where(np.isfinite(self.values), self.sign * self.values, np.nan)

    @property
    def best(self) -> int:
        """The position of the best trial."""
        return int(np.nanargmax(self.scores))

    @property
    def failed(self) -> int:
        return int(np.isnan(self.scores).sum()) - self.pruned


def as_choice(value: Any) -> Any:
    """Return a parameter's value as JSON can hold it. Any other object becomes its repr."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not np.isfinite(value):
        return str(value)
    return value if value is None or type(value) in (bool, int, float, str) else repr(value)


def distinct(values: list[Any]) -> list[Any]:
    """Return the distinct choices among these values, in their order."""
    return list({(type(choice), choice): choice for choice in map(as_choice, values)}.values())
