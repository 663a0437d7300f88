"""A search is a generator that yields configurations and is sent the score of each.

A multi-fidelity search also has a resource, such as epochs. Its objective reports a score after
each unit of the resource, and is told when to stop.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any

from tuneworth.core.struct import Params
from tuneworth.search.spaces import Space

Options = Mapping[str, Any]
Proposals = Generator[Params, float, None]
# A search's `propose` function takes the space, the budget, the seed and its options.
Proposer = Callable[[Space, int, int, Options], Proposals]
# This takes the units of the resource spent so far and the score, and returns whether to stop.
Report = Callable[[int, float], bool]


@dataclass(frozen=True)
class Resource:
    """A resource is what a configuration is given unit by unit, as a network is given epochs."""

    budget: int  # The whole search may spend this many units.
    maximum: int  # No configuration needs more units than this.
    needed_by: Callable[[Params], int]  # This gives the units that finish a configuration.


@dataclass(frozen=True)
class Trial:
    """This is a configuration that a search has evaluated, with its score. Higher is better."""

    params: Params
    score: float
