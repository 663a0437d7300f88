"""A search with a pruner makes the decisions of a plain Optuna study on the same curves."""

import math
import random

import optuna
import pytest

from samples import space_of
from tuneworth.core.errors import UserError
from tuneworth.search.contract import Resource
from tuneworth.search.pruning import make_components, run_pruned_search

optuna.logging.set_verbosity(optuna.logging.WARNING)

EPOCHS = 27
HYPERBAND = {"pruner": "optuna.pruners.HyperbandPruner"}
# This space is so large that no configuration is drawn twice.
WIDE = {name: list(range(30)) for name in "abcde"}


def curve(params):
    """Return a noisy learning curve. The curves cross each other, and some diverge."""
    rng = random.Random(str(params))
    height, speed, diverges_at = rng.random(), rng.uniform(0.05, 1), rng.randrange(200)
    return [
        height * (1 - math.exp(-speed * epoch)) + rng.gauss(0, 0.01)
        if epoch < diverges_at
        else math.nan
        for epoch in range(1, EPOCHS + 1)
    ]


def final_score(params):
    return -math.inf if math.isnan(curve(params)[-1]) else curve(params)[-1]


def search(levels, options, seed, budget=15 * EPOCHS):
    """Return each configuration that the search tried, with the epochs that it was given."""
    trials = []

    def objective(params, report):
        scores = enumerate(curve(params), 1)
        trials.append(
            (params, next((epoch for epoch, score in scores if report(epoch, score)), EPOCHS))
        )
        return final_score(params)

    resource = Resource(budget, EPOCHS, lambda params: EPOCHS)
    run_pruned_search(space_of(levels), objective, resource, seed, options)
    return trials


def plain_optuna(sampler, pruner, name, n_trials):
    trials = []

    def objective(trial):
        params = {key: trial.suggest_categorical(key, values) for key, values in WIDE.items()}
        for epoch, score in enumerate(curve(params), 1):
            trial.report(score, epoch)
            if epoch < EPOCHS and trial.should_prune():
                trials.append((params, epoch))
                raise optuna.TrialPruned
        trials.append((params, EPOCHS))
        return final_score(params)

    study = optuna.create_study(
        study_name=name, direction="maximize", sampler=sampler, pruner=pruner
    )
    study.optimize(objective, n_trials)
    return trials


@pytest.mark.parametrize("seed", [1, 2])
def test_hyperband_is_optunas_in_a_study_that_is_named_after_the_seed(seed):
    def optunas(name):
        pruner = optuna.pruners.HyperbandPruner(1, EPOCHS, 3)
        return plain_optuna(optuna.samplers.RandomSampler(seed), pruner, name, len(trials))

    trials = search(WIDE, HYPERBAND, seed)
    assert {epochs for _, epochs in trials} == {1, 3, 9, 27}
    assert trials == optunas(f"tuneworth-search-{seed}")
    assert trials != optunas("another name")


def test_a_named_sampler_and_pruner_are_optunas():
    options = {
        "sampler": "optuna.samplers.TPESampler",
        "options": {"n_startup_trials": 25, "multivariate": False},
        "pruner": "optuna.pruners.MedianPruner",
        "pruner_options": {"n_warmup_steps": 4},
    }
    trials = search(WIDE, options, seed=3, budget=20 * EPOCHS)
    sampler = optuna.samplers.TPESampler(seed=3, **options["options"])
    pruner = optuna.pruners.MedianPruner(n_warmup_steps=4)
    assert len(trials) > 30 and min(epochs for _, epochs in trials) == 4
    plain = plain_optuna(sampler, pruner, "any", len(trials))
    # The two part ways where TPE first repeats a configuration, which our search replaces.
    repeat = next((n for n, trial in enumerate(plain) if trial in plain[:n]), len(plain))
    assert repeat > 30 and trials[:repeat] == plain[:repeat]


def test_a_search_spends_its_budget_and_never_more():
    spent = sum(epochs for _, epochs in search(WIDE, HYPERBAND, seed=0, budget=200))
    assert 200 - EPOCHS < spent <= 200


@pytest.mark.parametrize("sampler", [None, "optuna.samplers.TPESampler"])
def test_a_search_tries_each_configuration_once_and_ends_with_the_space(sampler):
    trials = search(
        {"a": [1, 2, 3, 4], "b": [[1], [1, 2], "x"]}, HYPERBAND | {"sampler": sampler}, 0
    )
    assert len(trials) == len({str(params) for params, _ in trials}) == 12


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"pruner": "pathlib.Path"}, "not an Optuna pruner"),
        (HYPERBAND | {"pruner_options": {"eta": 3}}, "cannot make the pruner.*'eta'"),
    ],
)
def test_a_faulty_pruner_is_named(options, message):
    with pytest.raises(UserError, match=message):
        make_components(options, seed=0, max_resource=9)
