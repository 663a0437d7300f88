"""Grid, random, Bayesian and genetic search behind one interface. None knows about models."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from tuneworth.core.seeds import canonical
from tuneworth.core.spaces import Params, Space, space_size
from tuneworth.search.contract import Proposer

WORST = -math.inf
# A search on a budget of distinct configurations has stalled after this many repeats in a row.
STALL = 200


@dataclass(frozen=True)
class Budget:
    limit: int
    distinct: bool = False  # count distinct configurations, not trials


@dataclass(frozen=True)
class Trial:
    params: Params
    score: float


def load_search(name: str) -> Proposer:
    """Imported on demand, so that a job loads Optuna or DEAP only if it uses it."""
    match name:
        case "grid":
            from tuneworth.search.grid import propose
        case "random":
            from tuneworth.search.random import propose
        case "bayesian":
            from tuneworth.search.bayesian import propose
        case "genetic":
            from tuneworth.search.genetic import propose
        case _:
            raise KeyError(name)
    return propose


def run_search(
    name: str,
    space: Space,
    objective: Callable[[Params], float],
    budget: Budget,
    seed: int,
    options: Mapping[str, Any] | None = None,
) -> list[Trial]:
    """Maximise `objective`, which answers WORST for a failure. Returns the trials that counted."""
    limit = min(budget.limit, space_size(space)) if budget.distinct else budget.limit
    proposals = load_search(name)(space, budget.limit, seed, options or {})
    trials: list[Trial] = []
    scores: dict[str, float] = {}
    score, repeats = None, 0
    while len(trials) < limit and repeats < STALL:
        try:
            params = next(proposals) if score is None else proposals.send(score)
        except StopIteration:
            break
        key = canonical(params)
        if budget.distinct and key in scores:
            score, repeats = scores[key], repeats + 1
        else:
            score = scores[key] = objective(params)
            trials.append(Trial(params, score))
            repeats = 0
    return trials
