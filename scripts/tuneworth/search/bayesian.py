"""Bayesian search with Optuna's tree-structured Parzen estimator (Bergstra et al. 2011)."""

import random

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from tuneworth.core.seeds import canonical
from tuneworth.core.spaces import Choice, Dimension, Params, Space, space_size
from tuneworth.search.contract import Options, Proposals


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    """With the option `avoid_repeats`, a proposal made before gives way to a new one nearby.

    Among choices TPE soon repeats itself on most trials, and each trial slows every later one.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    # Univariate and without the constant liar, as in the Optuna 2.10 of Sipper's study.
    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=False, constant_liar=False)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    distributions = {name: _distribution(dimension) for name, dimension in space.items()}
    rng = random.Random(seed)
    seen: set[str] = set()
    while True:
        trial = study.ask(distributions)
        drawn = trial.params
        if options.get("avoid_repeats"):
            drawn = _walk_to_unseen(drawn, space, seen, rng)
            seen.add(canonical(drawn))
        score = yield {
            name: dimension.values[drawn[name]] if isinstance(dimension, Choice) else drawn[name]
            for name, dimension in space.items()
        }
        if drawn == trial.params:
            study.tell(trial, score)
        else:
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
            study.add_trial(
                optuna.create_trial(params=drawn, distributions=distributions, value=score)
            )


def _walk_to_unseen(drawn: Params, space: Space, seen: set[str], rng: random.Random) -> Params:
    while canonical(drawn) in seen and len(seen) < space_size(space):
        name, dimension = rng.choice(list(space.items()))
        is_choice = isinstance(dimension, Choice)
        value = rng.randrange(int(dimension.size)) if is_choice else dimension.sample(rng)
        drawn = drawn | {name: value}
    return drawn


def _distribution(dimension: Dimension) -> BaseDistribution:
    if isinstance(dimension, Choice):  # by position, since a choice may be a list
        return CategoricalDistribution(range(len(dimension.values)))
    if dimension.integer:
        return IntDistribution(int(dimension.low), int(dimension.high), log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)
