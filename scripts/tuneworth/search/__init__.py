"""This package runs every hyperparameter search through one interface, and knows no models."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import cast

from tuneworth.core.extensions import SEARCHES
from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Params
from tuneworth.search.contract import Options, Proposer, Trial
from tuneworth.search.spaces import Space, space_size

WORST = -math.inf
# A search that counts distinct configurations stops after this many repeated proposals in a row.
STALL = 200


@dataclass(frozen=True)
class Budget:
    """A budget limits the number of trials or, with `distinct`, of distinct configurations."""

    limit: int
    distinct: bool = False


def load_search(name: str, options: Options | None = None) -> Proposer:
    """Import a search and return its `propose` function.

    The import is late, so that a job loads Optuna or DEAP only if it uses them. A name that is not
    built in was declared in the config, and its options name an Optuna sampler.
    """
    if name in SEARCHES.files:
        return cast(Proposer, SEARCHES.load(name).propose)
    samplers = import_module("tuneworth.search.samplers")
    samplers.make_sampler(options, seed=0)  # This reports a wrong option before any training.
    return cast(Proposer, samplers.propose)


def run_search(
    name: str,
    space: Space,
    objective: Callable[[Params], float],
    budget: Budget,
    seed: int,
    options: Options | None = None,
) -> list[Trial]:
    """Maximise `objective` within the budget, and return the trials that were evaluated.

    The objective returns WORST for a configuration that failed.
    """
    limit = min(budget.limit, space_size(space)) if budget.distinct else budget.limit
    proposals = load_search(name, options)(space, budget.limit, seed, options or {})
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
