"""Grid search, on the finest even grid that the budget pays for."""

import math
import random
from typing import Any

from tuneworth.search.contract import Options, Proposals
from tuneworth.search.spaces import Choice, Dimension, Range, Space, combinations


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    points = combinations(discretise(space, budget))
    # Shuffled, so that a curve or a budget that ends early favours no corner of the grid.
    random.Random(seed).shuffle(points)
    for point in points:  # noqa: UP028 (a list cannot be sent scores)
        yield point


def discretise(space: Space, budget: int) -> dict[str, list[Any]]:
    """Every choice, and for the ranges one more level in turn while the grid fits the budget."""
    counts = {name: len(d.values) if isinstance(d, Choice) else 1 for name, d in space.items()}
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
    # The centres of equal cells: with two or three levels, the ends would be all that is tried.
    if count < dimension.size:
        return sorted({dimension.at((cell + 0.5) / count) for cell in range(count)})
    return [dimension.low + step for step in range(count)]
