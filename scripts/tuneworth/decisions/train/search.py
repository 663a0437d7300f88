"""An algorithm's next configuration: its defaults, then its portfolio, and then a search.

The search draws at random and steps away from the best so far, by turns. Its random numbers depend
on the trial's number alone, so folds with the same best ask for the same, and share their fits.
"""

import math
import random
from typing import Any

from tuneworth.core.seeds import derive_seed
from tuneworth.core.struct import Params
from tuneworth.decisions.settings import Learner
from tuneworth.search.spaces import Dimension, Range, parse_space, sample

_STEP = 0.2  # as a share of a range
_REDRAWN = 0.25  # the chance that a step draws a choice afresh
_ATTEMPTS = 50


def propose(
    learner: Learner, number: int, best: Params, tried: list[Params], seed: int
) -> Params | None:
    """None where the space has nothing left that is untried."""
    if number <= len(learner.portfolio):
        return learner.portfolio[number - 1] if number else {}
    space, rng = parse_space(learner.space), random.Random(derive_seed(seed, learner.name, number))
    for attempt in range(_ATTEMPTS):
        params = sample(space, rng)
        if number % 2 and attempt < _ATTEMPTS / 2:
            params |= {name: _step(space[name], best[name], rng) for name in sorted(best)}
        params = learner.active({name: _rounded(space[name], params[name]) for name in params})
        if params and params not in tried:
            return params
    return None


def _step(dimension: Dimension, value: Any, rng: random.Random) -> Any:
    if not isinstance(dimension, Range) or dimension.low == dimension.high:
        return dimension.sample(rng) if rng.random() < _REDRAWN else value
    low, high, now = map(
        math.log if dimension.log else float, (dimension.low, dimension.high, value)
    )
    return dimension.at(min(max((now - low) / (high - low) + rng.gauss(0, _STEP), 0), 1))


def _rounded(dimension: Dimension, value: Any) -> Any:
    """To three digits, so that the answer can print exactly what was fitted."""
    if isinstance(dimension, Range) and not dimension.integer:
        return short if (short := float(f"{value:.3g}")) in dimension else value
    return value
