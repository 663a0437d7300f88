"""A learned default never depends on the families that it is judged on."""

import random

from samples import space_of
from tuneworth.search.spaces import sample
from tuneworth.tuning.analysis.defaults import held_out_defaults
from tuneworth.tuning.analysis.surrogate import ConfigurationRisk
from tuneworth.tuning.analysis.tunability import DatasetSurrogates

SPACE = space_of({"x": {"float": [0, 1]}})
FAMILIES = {"a1": "a", "a2": "a", "b": "b", "c": "c"}


def trials_with_optimum(optimum):
    rng = random.Random(0)
    configurations = [sample(SPACE, rng) for _ in range(60)]
    return [ConfigurationRisk(params, (params["x"] - optimum) ** 2) for params in configurations]


def held_out(trials):
    families = {name: FAMILIES[name] for name in trials}
    return held_out_defaults(DatasetSurrogates(trials, SPACE, families, seed=0), families, seed=0)


def test_a_familys_own_trials_move_every_default_but_its_own():
    trials = {name: trials_with_optimum(0.2) for name in FAMILIES}
    before = held_out(trials)
    after = held_out(trials | {"a1": trials_with_optimum(3.0)})
    assert all(abs(params["x"] - 0.2) < 0.1 for params in before.values())
    assert [after[name] == before[name] for name in FAMILIES] == [True, True, False, False]


def test_a_single_family_leaves_nothing_to_learn_from():
    trials = {name: trials_with_optimum(0.2) for name in ("a1", "a2")}
    assert held_out(trials) == {}
