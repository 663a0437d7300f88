"""What a search is: a generator that yields configurations and is sent their scores."""

from collections.abc import Callable, Generator, Mapping
from typing import Any

from tuneworth.core.spaces import Params, Space

Options = Mapping[str, Any]
Proposals = Generator[Params, float, None]
Proposer = Callable[[Space, int, int, Options], Proposals]  # space, budget, seed, options
