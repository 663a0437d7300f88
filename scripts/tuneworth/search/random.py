"""Random search (Bergstra and Bengio 2012), the control for the others."""

import random

from tuneworth.core.spaces import Space, sample
from tuneworth.search.contract import Options, Proposals


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    rng = random.Random(seed)
    while True:
        yield sample(space, rng)
