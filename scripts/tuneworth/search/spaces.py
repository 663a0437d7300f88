"""A search space maps each parameter's name to a list of choices or a numeric range."""

import itertools
import math
import random
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from tuneworth.core.struct import Params
from tuneworth.search.settings import DeclaredDimension


@dataclass(frozen=True)
class Choice:
    """A categorical dimension takes one of the listed values."""

    values: tuple[Any, ...]

    @property
    def size(self) -> float:
        return len(self.values)

    def sample(self, rng: random.Random) -> Any:
        return rng.choice(self.values)

    def __contains__(self, value: Any) -> bool:
        return value in self.values


@dataclass(frozen=True)
class Range:
    """A numeric dimension takes a value from `low` to `high`, both included."""

    low: float
    high: float
    integer: bool = False
    log: bool = False

    @property
    def size(self) -> float:
        """This is the number of distinct values, which is infinite for a range of floats."""
        if self.integer or self.low == self.high:
            return self.high - self.low + 1
        return math.inf

    def sample(self, rng: random.Random) -> float:
        # An integer range is widened by 0.5, so that its ends are as likely as their neighbours.
        margin = 0.5 if self.integer else 0.0
        return self._between(self.low - margin, self.high + margin, rng.random())

    def at(self, fraction: float) -> float:
        """Return the value at this fraction of the range, on its linear or logarithmic scale."""
        return self._between(self.low, self.high, fraction)

    def _between(self, low: float, high: float, fraction: float) -> float:
        value = low * (high / low) ** fraction if self.log else low + (high - low) * fraction
        value = min(max(value, self.low), self.high)
        return round(value) if self.integer else float(value)

    def __contains__(self, value: Any) -> bool:
        is_number = isinstance(value, int | float) and not (self.integer and value % 1)
        return is_number and self.low <= value <= self.high


Dimension = Choice | Range
Space = dict[str, Dimension]


def parse_space(declared: Mapping[str, DeclaredDimension]) -> Space:
    """Build a space from a config's declaration.

    The names are sorted, so that their order in the file changes no trial.
    """
    return {name: _parse_dimension(declared[name]) for name in sorted(declared)}


def _parse_dimension(declared: DeclaredDimension) -> Dimension:
    if isinstance(declared, list):
        return Choice(tuple(declared))
    low, high = declared.integers or declared.floats
    return Range(low, high, bool(declared.integers), declared.log)


def space_size(space: Space) -> float:
    """Return the number of distinct configurations, which may be infinite."""
    return math.prod(dimension.size for dimension in space.values())


def sample(space: Space, rng: random.Random) -> Params:
    """Draw one random configuration from the space."""
    return {name: dimension.sample(rng) for name, dimension in space.items()}


def combinations(levels: Mapping[str, Any]) -> list[Params]:
    """Return every configuration that takes one of the listed values for each name."""
    names = sorted(levels)
    rows = itertools.product(*(levels[name] for name in names))
    return [dict(zip(names, row, strict=True)) for row in rows]
