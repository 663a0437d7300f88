"""This module runs any Optuna sampler as one of our searches."""

import inspect
import logging
import random
import threading
from collections.abc import Iterable
from typing import Any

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

STUDY_NAME = "tuneworth-search"


def propose(space: Space, budget: int, seed: int, options: Options) -> Proposals:
    """Return the proposals of the sampler that the options name.

    The option `tried` holds earlier trials, which are added to the study before it starts.
    """
    sampler = make_sampler(options, seed)
    return ask_and_tell(
        sampler, space, seed, options.get("avoid_repeats", False), options.get("tried", ())
    )


def make_sampler(options: Options, seed: int) -> optuna.samplers.BaseSampler:
    """Build the sampler that the options name, with the seed if its class takes one."""
    sampler: optuna.samplers.BaseSampler = build_component(
        "sampler",
        options["sampler"],
        optuna.samplers.BaseSampler,
        options.get("options", {}),
        seed=seed,
    )
    return sampler


def build_component(role: str, path: str, base: type, arguments: Options, **defaults: Any) -> Any:
    """Build an Optuna sampler or pruner. It also gets those `defaults` that its class takes."""
    try:
        component_class = import_object(path)
        accepted = inspect.signature(component_class).parameters
        defaults = {name: value for name, value in defaults.items() if name in accepted}
        component = component_class(**defaults | dict(arguments))
    except Exception as error:
        raise UserError(f"searches: cannot make the {role} {path} ({describe(error)}).") from error
    if not isinstance(component, base):
        raise UserError(f"searches: {path} is not an Optuna {role}.")
    return component


def ask_and_tell(
    sampler: optuna.samplers.BaseSampler,
    space: Space,
    seed: int,
    avoid_repeats: bool,
    tried: Iterable[Trial] = (),
) -> Proposals:
    """Yield the sampler's configurations, and tell its study the score that is sent back.

    With `avoid_repeats`, a configuration that was already proposed is replaced by a new one nearby.
    In a categorical space TPE soon repeats itself on most trials, and each trial slows all later
    ones.
    """
    study, stopped = create_study(sampler)
    distributions = distributions_of(space, sampler)
    study.add_trials(_to_optuna_trial(earlier, space, distributions) for earlier in tried)
    rng = random.Random(seed)
    seen: set[str] = set()
    while not stopped.is_set():
        trial = study.ask(distributions)
        sampled = trial.params
        if avoid_repeats:
            sampled = walk_to_unseen(sampled, space, seen, rng)
            seen.add(canonical(sampled))
        score = yield values_of(sampled, space)
        if sampled == trial.params:
            study.tell(trial, score)
        else:
            study.tell(trial, state=optuna.trial.TrialState.FAIL)
            study.add_trial(
                optuna.create_trial(params=sampled, distributions=distributions, value=score)
            )


def create_study(
    sampler: optuna.samplers.BaseSampler,
    pruner: optuna.pruners.BasePruner | None = None,
    name: str = STUDY_NAME,
) -> tuple[optuna.Study, threading.Event]:
    """Return a study that maximises, and an event that is set once its sampler is exhausted.

    Optuna's log line about the new study is left out, and the caller's log level is left alone.
    """

    def is_about_another_study(record: logging.LogRecord) -> bool:
        return name not in record.getMessage()

    logger = logging.getLogger(optuna.storages.InMemoryStorage.__module__)
    logger.addFilter(is_about_another_study)
    try:
        study = optuna.create_study(
            study_name=name, direction="maximize", sampler=sampler, pruner=pruner
        )
    finally:
        logger.removeFilter(is_about_another_study)
    # An exhausted sampler calls `study.stop`, which Optuna allows only inside `optimize`.
    stopped = threading.Event()
    study.stop = stopped.set  # type: ignore[method-assign]
    return study, stopped


def distributions_of(
    space: Space, sampler: optuna.samplers.BaseSampler
) -> dict[str, BaseDistribution]:
    """Return Optuna's distribution for each dimension of the space."""
    # CMA-ES samples categorical parameters at random, so it gets their indices as integers.
    ordered = isinstance(sampler, optuna.samplers.CmaEsSampler)
    return {name: _distribution(dimension, ordered) for name, dimension in space.items()}


def values_of(sampled: Params, space: Space) -> Params:
    """Return the configuration that Optuna sampled, with each choice's value for its index."""
    return {
        name: dimension.values[sampled[name]] if isinstance(dimension, Choice) else sampled[name]
        for name, dimension in space.items()
    }


def _to_optuna_trial(
    trial: Trial, space: Space, distributions: dict[str, BaseDistribution]
) -> optuna.trial.FrozenTrial:
    """Convert an earlier trial, leaving out the values that lie outside the space.

    The trial may also lack a conditional parameter whose condition did not hold.
    """
    params = {
        name: dimension.values.index(value) if isinstance(dimension, Choice) else value
        for name, value in trial.params.items()
        if value in (dimension := space[name])
    }
    known = {name: distributions[name] for name in params}
    return optuna.create_trial(params=params, distributions=known, value=trial.score)


def walk_to_unseen(params: Params, space: Space, seen: set[str], rng: random.Random) -> Params:
    """Resample one parameter at a time until the configuration is new, or none is left."""
    while canonical(params) in seen and len(seen) < space_size(space):
        name, dimension = rng.choice(list(space.items()))
        is_choice = isinstance(dimension, Choice)
        value = rng.randrange(int(dimension.size)) if is_choice else dimension.sample(rng)
        params = params | {name: value}
    return params


def _distribution(dimension: Dimension, ordered: bool) -> BaseDistribution:
    if isinstance(dimension, Choice):  # Optuna samples an index, since a value may be a list.
        count = len(dimension.values)
        return IntDistribution(0, count - 1) if ordered else CategoricalDistribution(range(count))
    if dimension.integer:
        return IntDistribution(int(dimension.low), int(dimension.high), log=dimension.log)
    return FloatDistribution(dimension.low, dimension.high, log=dimension.log)
