"""This module runs a multi-fidelity search, in which an Optuna pruner stops poor trials early.

With `HyperbandPruner` and random configurations, that is Optuna's form of Hyperband.
"""

import random
from collections.abc import Callable, Iterator

import optuna
from optuna.trial import TrialState

from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Params
from tuneworth.search.contract import Options, Report, Resource
from tuneworth.search.samplers import (
    STUDY_NAME,
    build_component,
    create_study,
    distributions_of,
    make_sampler,
    values_of,
    walk_to_unseen,
)
from tuneworth.search.spaces import Space, space_size


def run_pruned_search(
    space: Space,
    objective: Callable[[Params, Report], float],
    resource: Resource,
    seed: int,
    options: Options,
) -> None:
    """Maximise `objective` over distinct configurations, until the resource is used up.

    The objective calls its second argument after each unit of the resource, counting from 1, and
    stops if that returns True. Its return value counts only if it was not stopped. The search ends
    before the first configuration that could not be finished within the budget.
    """
    spent = 0
    for trial in _distinct_trials(space, resource.maximum, seed, options):
        params = values_of(trial.params, space)
        needed = resource.needed_by(params)
        if spent and spent + needed > resource.budget:
            return
        reporter = _Reporter(trial, needed)
        score = objective(params, reporter)
        if reporter.pruned_at:
            trial.study.tell(trial, state=TrialState.PRUNED)
        else:
            trial.study.tell(trial, score)
        spent += reporter.pruned_at or needed


def make_components(
    options: Options, seed: int, max_resource: int
) -> tuple[optuna.samplers.BaseSampler, optuna.pruners.BasePruner]:
    """Build the sampler and the pruner that the options name. The default sampler is random."""
    has_sampler = options.get("sampler")
    sampler = make_sampler(options, seed) if has_sampler else optuna.samplers.RandomSampler(seed)
    pruner = build_component(
        "pruner",
        options["pruner"],
        optuna.pruners.BasePruner,
        options.get("pruner_options", {}),
        max_resource=max_resource,
    )
    return sampler, pruner


def _distinct_trials(
    space: Space, max_resource: int, seed: int, options: Options
) -> Iterator[optuna.Trial]:
    """Yield the trials of a new study, until it has tried the whole space.

    A trial that repeats a configuration fails, and a new configuration nearby takes its place.
    """
    sampler, pruner = make_components(options, seed, max_resource)
    # HyperbandPruner assigns a trial to a bracket by a hash of its number and the study's name. So
    # the name holds the seed, or else every repeat would have the same brackets.
    study, stopped = create_study(sampler, pruner, f"{STUDY_NAME}-{seed}")
    distributions = distributions_of(space, sampler)
    rng = random.Random(seed)
    seen: set[str] = set()
    while len(seen) < space_size(space) and not stopped.is_set():
        trial = study.ask(distributions)
        if canonical(trial.params) in seen:
            study.tell(trial, state=TrialState.FAIL)
            study.enqueue_trial(walk_to_unseen(trial.params, space, seen, rng))
            trial = study.ask(distributions)
        seen.add(canonical(trial.params))
        yield trial


class _Reporter:
    """A reporter passes a trial's scores to its pruner, and remembers if that stopped the trial."""

    def __init__(self, trial: optuna.Trial, needed: int) -> None:
        self._trial = trial
        self._needed = needed
        self.pruned_at: int | None = None

    def __call__(self, step: int, score: float) -> bool:
        self._trial.report(score, step)
        # Pruning a trial that has just finished would save nothing, and lose its result.
        if step < self._needed and self._trial.should_prune():
            self.pruned_at = step
        return self.pruned_at is not None
