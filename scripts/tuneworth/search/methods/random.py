"""Random search (Bergstra and Bengio 2012) is the control for the other searches."""

import random

from tuneworth.search.contract import Options, Proposals
from tuneworth.search.spaces import Space, sample


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    rng = random.Random(seed)
    while True:
        yield sample(space, rng)
