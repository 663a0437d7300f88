"""The grid search tries the finest evenly spaced grid that fits the budget."""

import math
import random
from typing import Any

from tuneworth.search.contract import Options, Proposals
from tuneworth.search.spaces import Choice, Dimension, Range, Space, combinations


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    points = combinations(discretise(space, budget))
    # The points are shuffled, so that the first trials favour no corner of the grid.
    random.Random(seed).shuffle(points)
    for point in points:  # noqa: UP028 (a list cannot be sent scores)
        yield point


def discretise(space: Space, budget: int) -> dict[str, list[Any]]:
    """Return the values that the grid takes in each dimension.

    A categorical dimension keeps all its values. The ranges take turns to gain one more value, for
    as long as the grid fits the budget.
    """
    counts = {
        name: len(dimension.values) if isinstance(dimension, Choice) else 1
        for name, dimension in space.items()
    }
    growing = [name for name, dimension in space.items() if isinstance(dimension, Range)]
    while growing:
        name = growing.pop(0)
        grown = counts | {name: counts[name] + 1}
        if grown[name] <= space[name].size and math.prod(grown.values()) <= budget:
            counts = grown
            growing.append(name)
    return {name: _levels(space[name], count) for name, count in counts.items()}


def _levels(dimension: Dimension, count: int) -> list[Any]:
    if isinstance(dimension, Choice):
        return list(dimension.values)
    # The centres of equal cells are used, since a coarse grid would otherwise try mostly the ends.
    if count < dimension.size:
        return sorted({dimension.at((cell + 0.5) / count) for cell in range(count)})
    return [dimension.low + step for step in range(count)]
