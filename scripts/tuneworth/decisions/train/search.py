"""An algorithm's next configuration, by Optuna's TPE, from the merits of all that it has tried."""

import random
from typing import Any

from tuneworth.core.seeds import derive_seed
from tuneworth.core.struct import Params
from tuneworth.decisions.settings import RANDOM_TRIALS, Learner
from tuneworth.search import load_search
from tuneworth.search.contract import Trial
from tuneworth.search.spaces import Dimension, Range, Space, parse_space, sample

# The portfolio has made the start that TPE would otherwise draw at random.
_TPE = {"sampler": "optuna.samplers.TPESampler", "options": {"n_startup_trials": RANDOM_TRIALS}}
_RANDOM_DRAWS = 50  # where TPE proposes what has been tried


def propose(
    learner: Learner, number: int, scored: list[Trial], taken: list[Params], seed: int
) -> Params | None:
    """None where the space has nothing left that is not `taken`.

    The search starts afresh from the scored trials each time, so a resumed run proposes the same.
    """
    space, seed = parse_space(learner.space), derive_seed(seed, learner.name, number)
    options = _TPE | {"tried": scored}
    first, rng = next(load_search("tpe", options)(space, 1, seed, options)), random.Random(seed)
    draws = (sample(space, rng) if attempt else first for attempt in range(1 + _RANDOM_DRAWS))
    proposals = (learner.active(_rounded(space, params)) for params in draws)
    return next((params for params in proposals if params and params not in taken), None)


def _rounded(space: Space, params: Params) -> Params:
    """To three digits, so that the answer can print exactly what was fitted."""
    return {name: _round(space[name], value) for name, value in params.items()}


def _round(dimension: Dimension, value: Any) -> Any:
    if isinstance(dimension, Range) and not dimension.integer:
        return short if (short := float(f"{value:.3g}")) in dimension else value
    return value
