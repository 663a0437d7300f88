"""One contract for every search, and evidence that the adaptive ones earn their keep."""

import math
import random
import statistics
import subprocess
import sys

import pytest

from tuneworth.core.seeds import canonical
from tuneworth.core.spaces import parse_space
from tuneworth.plan.config import load_schema
from tuneworth.search import WORST, Budget, run_search
from tuneworth.search.grid import discretise

DECLARED = {
    "rate": {"float": [0.001, 10.0], "log": True},
    "depth": {"int": [1, 9]},
    "layers": [[10], [10, 5]],
}
SPACE = parse_space(DECLARED)
SEARCHES = load_schema()["properties"]["tuning"]["properties"]["searches"]["items"]["enum"]
every_search = pytest.mark.parametrize("name", SEARCHES)


def bowl(params):
    return -(math.log10(params["rate"]) ** 2) - (params["depth"] - 3) ** 2 - len(params["layers"])


@every_search
def test_a_search_imports_no_other_searchs_library(name):
    program = f"import sys, tuneworth.search as s; s.load_search('{name}'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert ("optuna" in loaded, "deap" in loaded) == (name == "bayesian", name == "genetic")


@every_search
def test_trials_stay_in_the_space_and_the_budget(name):
    trials = run_search(name, SPACE, bowl, Budget(24), seed=1)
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

    first = run_search(name, SPACE, bowl, Budget(16), seed=1)
    assert run_search(name, SPACE, meddling, Budget(16), seed=1) == first
    assert run_search(name, SPACE, bowl, Budget(16), seed=2) != first


def test_a_seed_reproduces_in_another_process():
    program = (
        "from tuneworth.search import *; from tuneworth.core.spaces import parse_space\n"
        f"space = parse_space({DECLARED})\n"
        f"print([run_search(n, space, lambda p: p['rate'], Budget(14), 5) for n in {SEARCHES}])"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    here = [run_search(name, SPACE, lambda p: p["rate"], Budget(14), 5) for name in SEARCHES]
    assert printed.strip() == repr(here)


@every_search
def test_a_distinct_budget_pays_for_no_repeat_and_ends_with_the_space(name):
    calls = []
    space = parse_space({"a": [1, 2, 3], "b": ["x", "y"]})
    run_search(
        name, space, lambda p: calls.append(canonical(p)) or 0.0, Budget(50, distinct=True), 0
    )
    assert len(calls) == len(set(calls)) == 6


@every_search
def test_a_search_goes_on_after_failures(name):
    trials = run_search(name, SPACE, lambda p: WORST if p["depth"] > 4 else bowl(p), Budget(24), 3)
    assert len(trials) == 24
    assert min(trial.score for trial in trials) == WORST < max(trial.score for trial in trials)


def test_the_grid_is_the_finest_that_the_budget_pays_for():
    levels = discretise(SPACE, 24)
    assert levels["layers"] == [[10], [10, 5]]
    assert levels["depth"] == [2, 4, 6, 8]
    assert levels["rate"] == pytest.approx([10 ** (-3 + 4 * cell / 6) for cell in (1, 3, 5)])


@pytest.mark.parametrize("name", ["bayesian", "genetic"])
def test_adaptive_search_beats_random_search_on_a_known_objective(name):
    space = parse_space({f"x{index}": {"float": [-5, 5]} for index in range(4)})

    def distance(search, seed):
        trials = run_search(
            search, space, lambda p: -math.dist(p.values(), [1, -2, 3, 0]), Budget(100), seed
        )
        return -max(trial.score for trial in trials)

    seeds = range(6 if name == "bayesian" else 40)
    adaptive, control = ([distance(search, seed) for seed in seeds] for search in (name, "random"))
    assert statistics.mean(adaptive) < 0.85 * statistics.mean(control)
    assert sum(a < c for a, c in zip(adaptive, control, strict=True)) > 0.6 * len(seeds)
