"""The Bayesian search uses Optuna's tree-structured Parzen estimator (Bergstra et al. 2011)."""

import optuna

from tuneworth.search.contract import Options, Proposals
from tuneworth.search.samplers import ask_and_tell
from tuneworth.search.spaces import Space


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    # Sipper's study used Optuna 2.10, whose TPE was univariate and had no constant liar.
    sampler = optuna.samplers.TPESampler(seed=seed, multivariate=False, constant_liar=False)
    return ask_and_tell(sampler, space, seed, options.get("avoid_repeats", False))
