"""Propose an algorithm's next configuration with Optuna's TPE, from the scores of its trials."""

import random
from typing import Any

from tuneworth.core.seeds import derive_seed
from tuneworth.core.struct import Params
from tuneworth.decisions.settings import BASELINE, RANDOM_TRIALS, Learner
from tuneworth.decisions.user_model.parameters import usable_params
from tuneworth.search import load_search
from tuneworth.search.contract import Trial
from tuneworth.search.spaces import Dimension, Range, parse_space, sample

# The portfolio's trials count towards the random ones with which TPE starts.
_TPE = {"sampler": "optuna.samplers.TPESampler", "options": {"n_startup_trials": RANDOM_TRIALS}}
_RANDOM_DRAWS = 50  # If TPE's proposal has been tried or is unusable, these are drawn instead.


def propose(
    learner: Learner, number: int, scored: list[Trial], taken: list[Params], seed: int
) -> Params | None:
    """Return a configuration that is not `taken`, or None if the space has none left.

    The sampler starts afresh from the scored trials each time, so a resumed run proposes the same.
    """
    space, seed = parse_space(learner.space), derive_seed(seed, learner.name, number)
    options, rng = _TPE | {"tried": scored}, random.Random(seed)
    drawn = next(load_search("tpe", options)(space, 1, seed, options))
    for _ in range(1 + _RANDOM_DRAWS):
        rounded = {name: _rounded(space[name], value) for name, value in drawn.items()}
        params = (
            usable_params(learner, rounded) if learner.name == BASELINE else learner.active(rounded)
        )
        if params and params not in taken:
            return params
        drawn = sample(space, rng)
    return None


def _rounded(dimension: Dimension, value: Any) -> Any:
    """Round to three digits, so that the answer can print exactly what was fitted."""
    if isinstance(dimension, Range) and not dimension.integer:
        return short if (short := float(f"{value:.3g}")) in dimension else value
    return value
