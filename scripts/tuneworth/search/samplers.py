"""Any Optuna sampler as a search."""

import inspect
import random
import threading
from collections.abc import Iterable

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Params
from tuneworth.search.contract import Options, Proposals, Trial
from tuneworth.search.spaces import Choice, Dimension, Space, space_size


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    """The option `tried` has trials that the sampler is told of before it starts."""
    sampler = make_sampler(options, seed)
    return ask_and_tell(
        sampler, space, seed, options.get("avoid_repeats", False), options.get("tried", ())
    )


def make_sampler(options: Options, seed: int) -> optuna.samplers.BaseSampler:
    path = options["sampler"]
    try:
        kind = import_object(path)
        seeding = {"seed": seed} if "seed" in inspect.signature(kind).parameters else {}
        sampler = kind(**seeding | options.get("options", {}))
    except Exception as error:
        raise UserError(f"searches: cannot make the sampler {path} ({describe(error)}).") from error
    if not isinstance(sampler, optuna.samplers.BaseSampler):
        raise UserError(f"searches: {path} is not an Optuna sampler.")
    return sampler


def ask_and_tell(
    sampler: optuna.samplers.BaseSampler,
    space: Space,
    seed: int,
    avoid_repeats: bool,
    tried: Iterable[Trial] = (),
) -> Proposals:
    """With `avoid_repeats`, a proposal made before gives way to a new one nearby.

    Among choices TPE soon repeats itself on most trials, and each trial slows every later one.
    """
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    # A sampler that has run out stops its study, which Optuna allows only inside `optimize`.
    stopped = threading.Event()
    study.stop = stopped.set  # type: ignore[method-assign]
    # CMA-ES would leave every choice to chance, so it gets a choice's position as a number.
    ordered = isinstance(sampler, optuna.samplers.CmaEsSampler)
    distributions = {name: _distribution(dimension, ordered) for name, dimension in space.items()}
    study.add_trials(_as_told(one, space, distributions) for one in tried)
    rng = random.Random(seed)
    seen: set[str] = set()
    while not stopped.is_set():
        trial = study.ask(distributions)
        drawn = trial.params
        if avoid_repeats:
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


def _as_told(
    trial: Trial, space: Space, distributions: dict[str, BaseDistribution]
) -> optuna.trial.FrozenTrial:
    """It may lack a parameter whose condition did not hold."""
    drawn = {
        name: dimension.values.index(value) if isinstance(dimension, Choice) else value
        for name, value in trial.params.items()
        if value in (dimension := space[name])
    }
    known = {name: distributions[name] for name in drawn}
    return optuna.create_trial(params=drawn, distributions=known, value=trial.score)


def _walk_to_unseen(drawn: Params, space: Space, seen: set[str], rng: random.Random) -> Params:
    while canonical(drawn) in seen and len(seen) < space_size(space):
        name, dimension = rng.choice(list(space.items()))
        is_choice = isinstance(dimension, Choice)
        value = rng.randrange(int(dimension.size)) if is_choice else dimension.sample(rng)
        drawn = drawn | {name: value}
    return drawn


def _distribution(dimension: Dimension, ordered: bool) -> BaseDistribution:
    if isinstance(dimension, Choice):  # by position, since a choice may be a list
        count = len(dimension.values)
        return IntDistribution(0, count - 1) if ordered else CategoricalDistribution(range(count))
    if dimension.integer:
        return IntDistribution(int(dimension.low), int(dimension.high), log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)
