"""A search is a generator that yields configurations and is sent the score of each."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any

from tuneworth.core.struct import Params
from tuneworth.search.spaces import Space

Options = Mapping[str, Any]
Proposals = Generator[Params, float, None]
# A search's `propose` function takes the space, the budget, the seed and its options.
Proposer = Callable[[Space, int, int, Options], Proposals]


@dataclass(frozen=True)
class Trial:
    """This is a configuration that a search has evaluated, with its score. Higher is better."""

    params: Params
    score: float
