"""One contract for every search, and evidence that the adaptive ones earn their keep."""

import math
import random
import statistics
import subprocess
import sys
from pathlib import Path

import pytest

from samples import space_of
from tuneworth.core.errors import UserError
from tuneworth.core.extensions import SEARCHES
from tuneworth.core.seeds import canonical
from tuneworth.search import WORST, Budget, load_search, run_search
from tuneworth.search.methods.grid import discretise
from tuneworth.search.registry import search_code
from tuneworth.search.settings import OwnSearch
from tuneworth.store.libraries import Environment

DECLARED = {
    "rate": {"float": [0.001, 10.0], "log": True},
    "depth": {"int": [1, 9]},
    "layers": [[10], [10, 5]],
}
SPACE = space_of(DECLARED)
SAMPLERS = {
    "cma": {"sampler": "optuna.samplers.CmaEsSampler", "options": {"popsize": 4}},
    "nsga": {"sampler": "optuna.samplers.NSGAIISampler", "options": {"population_size": 6}},
    "qmc": {"sampler": "optuna.samplers.QMCSampler", "options": {"scramble": True}},
}
NAMES = [*SEARCHES.files, *SAMPLERS]
every_search = pytest.mark.parametrize("name", NAMES)


def search(name, space, objective, budget, seed):
    return run_search(name, space, objective, budget, seed, SAMPLERS.get(name))


def bowl(params):
    return -(math.log10(params["rate"]) ** 2) - (params["depth"] - 3) ** 2 - len(params["layers"])


@every_search
def test_a_search_imports_no_other_searchs_library(name):
    load = f"s.load_search({name!r}, {SAMPLERS.get(name)})"
    program = f"import sys, tuneworth.search as s; {load}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    own = OwnSearch(**SAMPLERS[name]) if name in SAMPLERS else None
    in_fingerprint = search_code(name, own, Environment()).libraries
    assert {"optuna", "deap"} & set(loaded) == {"optuna", "deap"} & set(in_fingerprint)
    assert ("optuna" in loaded, "deap" in loaded) == (
        name in ("bayesian", *SAMPLERS),
        name == "genetic",
    )


@every_search
def test_trials_stay_in_the_space_and_the_budget(name):
    trials = search(name, SPACE, bowl, Budget(24), seed=1)
    assert len(trials) == 24
    for trial in trials:
        assert all(trial.params[key] in dimension for key, dimension in SPACE.items())
        assert type(trial.params["depth"]) is int
        assert trial.score == bowl(trial.params)


@every_search
def test_a_seed_decides_the_trials_whatever_the_objective_does_with_global_state(name):
    def meddling(params):
        random.seed()
        return bowl(params)

    first = search(name, SPACE, bowl, Budget(16), seed=1)
    assert search(name, SPACE, meddling, Budget(16), seed=1) == first
    assert search(name, SPACE, bowl, Budget(16), seed=2) != first


def test_a_seed_reproduces_in_another_process():
    program = "from test_methods import *; print(trials_of_every_search())"
    folder = Path(__file__).parent
    program = f"import sys; sys.path.append({str(folder.parent)!r}); {program}"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=folder, text=True)
    assert printed.strip() == repr(trials_of_every_search())


def trials_of_every_search():
    return [search(name, SPACE, lambda p: p["rate"], Budget(14), 5) for name in NAMES]


def test_a_sampler_that_runs_out_ends_its_search():
    options = {"sampler": "optuna.samplers.BruteForceSampler"}
    trials = run_search("all", space_of({"a": [1, 2, 3]}), lambda p: 0.0, Budget(9), 0, options)
    assert sorted(trial.params["a"] for trial in trials) == [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sampler": "optuna.samplers.CmaSampler"}, "cannot make the sampler"),
        ({"sampler": "optuna.samplers.TPESampler", "options": {"size": 1}}, "'size'"),
        ({"sampler": "pathlib.Path"}, "not an Optuna sampler"),
    ],
)
def test_a_faulty_sampler_is_named(options, message):
    with pytest.raises(UserError, match=message):
        load_search("mine", options)


@every_search
def test_a_distinct_budget_pays_for_no_repeat_and_ends_with_the_space(name):
    calls = []
    space = space_of({"a": [1, 2, 3], "b": ["x", "y"]})
    search(name, space, lambda p: calls.append(canonical(p)) or 0.0, Budget(50, distinct=True), 0)
    assert len(calls) == len(set(calls)) == 6


@every_search
def test_a_search_goes_on_after_failures(name):
    trials = search(name, SPACE, lambda p: WORST if p["depth"] > 4 else bowl(p), Budget(24), 3)
    assert len(trials) == 24
    assert min(trial.score for trial in trials) == WORST < max(trial.score for trial in trials)


def test_the_grid_is_the_finest_that_the_budget_pays_for():
    levels = discretise(SPACE, 24)
    assert levels["layers"] == [[10], [10, 5]]
    assert levels["depth"] == [2, 4, 6, 8]
    assert levels["rate"] == pytest.approx([10 ** (-3 + 4 * cell / 6) for cell in (1, 3, 5)])


@pytest.mark.parametrize("name", ["bayesian", "genetic", "cma"])
def test_adaptive_search_beats_random_search_on_a_known_objective(name):
    space = space_of({f"x{index}": {"float": [-5, 5]} for index in range(4)})

    def distance(method, seed):
        trials = search(
            method, space, lambda p: -math.dist(p.values(), [1, -2, 3, 0]), Budget(100), seed
        )
        return -max(trial.score for trial in trials)

    seeds = range(40 if name == "genetic" else 6)
    adaptive, control = ([distance(method, seed) for seed in seeds] for method in (name, "random"))
    assert statistics.mean(adaptive) < 0.85 * statistics.mean(control)
    assert sum(a < c for a, c in zip(adaptive, control, strict=True)) > 0.6 * len(seeds)
