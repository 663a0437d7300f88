"""Bayesian search with Optuna's tree-structured Parzen estimator (Bergstra et al. 2011)."""

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from tuneworth.core.spaces import Choice, Dimension, Space
from tuneworth.search.contract import Options, Proposals


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    # Univariate and without the constant liar, as in the Optuna 2.10 of Sipper's study.
    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=False, constant_liar=False)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    distributions = {name: _distribution(dimension) for name, dimension in space.items()}
    while True:
        trial = study.ask(distributions)
        drawn = trial.params
        score = yield {
            name: dimension.values[drawn[name]] if isinstance(dimension, Choice) else drawn[name]
            for name, dimension in space.items()
        }
        study.tell(trial, score)


def _distribution(dimension: Dimension) -> BaseDistribution:
    if isinstance(dimension, Choice):  # by position, since a choice may be a list
        return CategoricalDistribution(range(len(dimension.values)))
    if dimension.integer:
        return IntDistribution(int(dimension.low), int(dimension.high), log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)
