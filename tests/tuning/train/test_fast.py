"""The fast engine against the public estimators, which are its whole specification."""

import os
import random

import numpy as np
import pytest

from samples import ALGORITHMS, awkward_dataset, results_only, settings_for, with_few_trees
from tuneworth.core.status import OK
from tuneworth.models import shortcuts
from tuneworth.models.estimators import estimator_call, fit_plain
from tuneworth.models.shortcuts.fold import ShortcutDeclined, ShortcutFold
from tuneworth.search.spaces import parse_space, sample
from tuneworth.store.libraries import installed_version
from tuneworth.tuning.train.problem import prepare_problem
from tuneworth.tuning.train.replicate import make_engine, run_replicate

PAPER = [name for name, algorithm in ALGORITHMS.items() if algorithm.space]
WITH_SHORTCUT = [
    (name, spaces)
    for name, algorithm in ALGORITHMS.items()
    for spaces in ("space", "practical")
    if algorithm.class_path in shortcuts.SHORTCUTS and getattr(algorithm, spaces)
]
# Raise it to verify a new library version.
DATASETS = int(os.environ.get("TUNEWORTH_PROPERTY_DATASETS", "6"))


def engine_for(name, **changes):
    settings = settings_for(ALGORITHMS[name], **changes)
    dataset = awkward_dataset(ALGORITHMS[name].task, 0)
    return make_engine(prepare_problem(dataset, settings, 0), settings)


def test_the_locked_libraries_are_the_verified_ones():
    for library, versions in shortcuts.VERIFIED_VERSIONS.items():
        assert installed_version(library) in versions


@pytest.mark.parametrize(("name", "spaces"), WITH_SHORTCUT)
def test_a_shortcut_predicts_exactly_what_the_estimator_does(name, spaces):
    algorithm = with_few_trees(ALGORITHMS[name], spaces, most=60)
    space, rng, compared = parse_space(algorithm.space), random.Random(name), 0
    for seed in range(DATASETS):
        problem = prepare_problem(
            awkward_dataset(algorithm.task, seed), settings_for(algorithm), seed
        )
        part = problem.folds[0]
        fold = ShortcutFold.of(part, bool(problem.classes))  # shared by the trials, as in a search
        for params in [sample(space, rng), sample(space, rng), {}]:
            call = estimator_call(algorithm, params, seed, part.y)
            try:
                predicted = shortcuts.find_shortcut(call).predict(fold, **call.kwargs)
            except ShortcutDeclined:
                continue
            plain = fit_plain(call, part, problem.classes, seed)
            for needs in ["labels", "probabilities"] if problem.classes else ["labels"]:
                quick = fold.output(predicted, needs, problem.classes)
                np.testing.assert_array_equal(
                    quick, plain(needs), err_msg=call.expression(), strict=True
                )
            compared += 1
    assert compared >= 2.5 * DATASETS


@pytest.mark.parametrize("name", PAPER)
def test_both_engines_write_the_same_record(name):
    algorithm = with_few_trees(ALGORITHMS[name], most=5)
    dataset = awkward_dataset(algorithm.task, 1, rows=60)
    costly = "n_estimators" in algorithm.space
    # 12 trials take the Bayesian search past its random start.
    for arm, trials in [("bayesian", 4 if costly else 12), ("default", 1 if costly else 3)]:
        fast, reference = (
            run_replicate(
                dataset, settings_for(algorithm, arm=arm, engine=engine, trials=trials, folds=2), 0
            )
            for engine in ("fast", "reference")
        )
        assert results_only(fast) == results_only(reference)
        assert {result.status for result in fast.metrics.values()} == {OK}


@pytest.mark.parametrize("name", [name for name in ALGORITHMS if ALGORITHMS[name].deterministic])
def test_a_default_declared_deterministic_ignores_its_seed(name):
    algorithm = ALGORITHMS[name]
    problem = prepare_problem(awkward_dataset(algorithm.task, 3), settings_for(algorithm), 0)
    part = problem.final
    calls = [estimator_call(algorithm, {}, seed, part.y) for seed in range(4)]
    first, *others = (
        fit_plain(call, part, problem.classes, seed)("labels") for seed, call in enumerate(calls)
    )
    assert all(np.array_equal(first, other) for other in others)


def test_what_is_not_known_to_be_exact_takes_the_public_api(monkeypatch):
    def path(params, **changes):
        engine = engine_for("RandomForestClassifier", **changes)
        return engine.validate({"n_estimators": 3} | params, 0, engine.metrics[0]).path

    assert path({}) == "tree_builder"
    assert path({"max_depth": 2}) == "unchecked"
    assert path({}, metrics=["roc_auc"]) == "tree_builder"
    assert path({"min_samples_leaf": 0.1}) == "plain"
    assert path({"max_features": 2}) == "plain"
    monkeypatch.setitem(shortcuts.VERIFIED_VERSIONS, "scikit-learn", {"0.1"})
    assert path({}) == "plain"


def test_a_cached_trial_keeps_the_seconds_that_it_cost():
    engine = engine_for("RandomForestClassifier")
    first = engine.validate({"n_estimators": 20}, 0, "accuracy")
    assert engine.validate({"n_estimators": 20}, 0, "f1_macro").seconds == first.seconds > 0
