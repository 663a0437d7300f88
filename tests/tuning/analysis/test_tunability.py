"""Surrogates on objectives whose important and inert parameters are known."""

import math
import random

import pytest

from samples import space_of
from tuneworth.search.spaces import sample
from tuneworth.tuning.analysis.surrogate import ConfigurationRisk, as_risks
from tuneworth.tuning.analysis.tunability import DatasetSurrogates, estimate_tunability
from tuneworth.tuning.records import TrialRecord

SPACE = space_of(
    {
        "planted": {"float": [0.001, 1000.0], "log": True},
        "minor": ["a", "b", None],
        "inert": {"int": [1, 100]},
    }
)


def trials_around(optimum, seed):
    """Risk is 0.05 for each decade from the optimum, plus 0.01 unless `minor` is None."""
    rng, trials = random.Random(seed), []
    for params in (sample(SPACE, rng) for _ in range(150)):
        risk = 0.05 * abs(math.log10(params["planted"] / optimum)) + 0.01 * bool(params["minor"])
        trials.append(ConfigurationRisk(params, risk + rng.gauss(0, 0.002)))
    return trials


def estimate(trials, space=SPACE):
    return estimate_tunability(trials, space, {name: name for name in trials}, 0.01).as_json()


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_parameter_ranks_first_and_an_inert_one_near_zero(seed):
    optima = [0.01, 0.1, 1, 1, 1, 10, 100]
    result = estimate({str(i): trials_around(best, 10 * seed + i) for i, best in enumerate(optima)})
    planted, inert = result["parameters"]["planted"], result["parameters"]["inert"]
    assert planted["tunability"] == pytest.approx(0.05 * 6 / 7, rel=0.25)
    assert max(inert["tunability"], inert["sensitivity"]) < 0.003
    assert result["parameters"]["minor"]["tunability"] < 0.005
    assert [math.log10(end) for end in planted["useful"]] == pytest.approx([-2, 2], abs=0.35)
    assert 0.5 < result["learned_default"]["planted"] < 2
    assert result["oob_r2"] > 0.9


def test_one_dataset_has_sensitivities_but_no_tunability():
    result = estimate({"only": trials_around(10, 0)})
    planted, inert = result["parameters"]["planted"], result["parameters"]["inert"]
    assert result["tunability"] is planted["tunability"] is None
    assert planted["sensitivity"] > 20 * inert["sensitivity"]
    assert 3 < planted["useful"][0] <= 10 <= planted["useful"][1] < 30


def test_a_large_family_has_one_vote_and_other_datasets_have_none():
    trials = {f"twin{i}": trials_around(100, i) for i in range(5)}
    trials |= {name: trials_around(0.01, 9) for name in "ab"}
    families = {name: name[:4] for name in trials}
    landscape = DatasetSurrogates(trials, SPACE, families, seed=0)
    assert landscape.best_overall()["planted"] < 0.05
    twins = {name: own for name, own in trials.items() if name not in "ab"}
    learned = landscape.best_overall(without={"a", "b"})
    assert learned["planted"] > 30
    assert learned == DatasetSurrogates(twins, SPACE, families, seed=0).best_overall()


def test_a_covered_space_is_looked_up_and_a_few_trials_give_nothing():
    trials = [ConfigurationRisk({"x": x}, risk) for x, risk in [(1, 0.3), (1.0, 0), ("a", 0.3)]]
    result = estimate({"d": trials}, space_of({"x": [1, 1.0, "a"]}))
    assert result["parameters"]["x"]["sensitivity"] == pytest.approx(0.2)
    assert repr(result["learned_default"]["x"]) == "1.0"
    assert estimate({"d": trials_around(1, 0)[:9]}) == {}


def test_the_best_single_setting_is_among_the_useful_values():
    """Each dataset has its optimum at an end, and the middle is nearly as good on all."""
    risks = {"left": [0, 0.02, 1], "right": [1, 0.02, 0]}
    trials = {
        name: [ConfigurationRisk({"x": x}, risk) for x, risk in zip("abc", own, strict=True)]
        for name, own in risks.items()
    }
    result = estimate(trials, space_of({"x": ["a", "b", "c"]}))
    assert result["learned_default"]["x"] == "b"
    assert result["parameters"]["x"]["useful"] == ["a", "b", "c"]


def test_risks_follow_the_metrics_direction_and_a_failed_trial_is_the_worst():
    trials = [
        TrialRecord(params={"x": x}, score=score, seconds=0)
        for x, score in enumerate([0.5, None, 0.4])
    ]
    trials.append(TrialRecord(params={}, score=0.9, seconds=0))
    assert [t.risk for t in as_risks(trials, "accuracy")] == pytest.approx([0, 0.1, 0.1])
    assert [t.risk for t in as_risks(trials, "rmse")] == pytest.approx([0.2, 0.2, 0])
