"""What a search is: a generator that yields configurations and is sent their scores."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any

from tuneworth.core.struct import Params
from tuneworth.search.spaces import Space

Options = Mapping[str, Any]
Proposals = Generator[Params, float, None]
Proposer = Callable[[Space, int, int, Options], Proposals]  # space, budget, seed, options


@dataclass(frozen=True)
class Trial:
    params: Params
    score: float
