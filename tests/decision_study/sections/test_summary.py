"""The three opening lines are short, and no combination of them reads as a contradiction."""

import itertools
import re
from dataclasses import replace

import pytest

from decision_problems import ridge
from decision_runs import decide_quickly, linear
from tuneworth.decision_study.sections.answer import details
from tuneworth.decision_study.sections.summary import summarise
from tuneworth.decisions.records import ModelMember, Step
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.verdict import Verdict, judge

pytestmark = pytest.mark.slow

GAINS, MARGINS, FORECASTS = [-0.03, 0.002, 0.007, 0.05], [0.002, 0.03, 0.3], [0, 0.006, 0.015]
AGAINST, FOR = (
    r"Tuning( your model)? (probably )?does not pay",
    r"Tuning( your model)? (probably )?pays",
)
USES_TUNING, USES_NO_TUNING = "tuned settings", "default parameters|as it is"


@pytest.fixture(scope="module", params=[None, ridge(1)], ids=["defaults", "own model"])
def report(request):
    return decide_quickly(linear(), trials=2, baseline=request.param)._report


def member(algorithm, weight=1, **params):
    return ModelMember(algorithm=algorithm, params=params, weight=weight, rounds=None)


def with_gain(result, members, gain, margin, forecast):
    """Return a step with this gain, and with the verdict that the real rule gives it."""
    verdict, chance = judge(Estimate.around(gain + forecast, margin), 0.01, 0.95, True)
    recipe, measured = result.recipe.but(members=members), Estimate.around(gain, margin)
    return result.but(recipe=recipe, gain=measured, verdict=verdict, chance=chance)


def variants(report):
    """Yield the report with every combination of gains, forecast, trials and saved model."""
    decision = report.decision
    own_gains = GAINS if decision.own else [None]
    for gain, own_gain, ensemble_gain, margin, forecast in itertools.product(
        GAINS, own_gains, GAINS[::3], MARGINS, FORECASTS
    ):
        cases = {
            Step.TUNED: ([member("LightGBM", num_leaves=4)], gain, margin, forecast),
            Step.BLEND: ([member("Linear", 0.5), member("SVM", 0.5)], ensemble_gain, margin, 0),
            Step.BASELINE_TUNED: ([member("Baseline", alpha=3)], own_gain, margin, forecast),
        }
        steps = {
            step: with_gain(result, *cases[step]) if step in cases else result
            for step, result in decision.steps.items()
        }
        more = Estimate(value=forecast, low=0, high=3 * forecast)
        for recommended, has_few in itertools.product([Step.BASELINE, *cases], [False, True]):
            if recommended in steps:
                changes = {"recommended": recommended, "has_few_trials": has_few}
                yield replace(
                    report, decision=decision.but(steps=steps, more_tuning=more, **changes)
                )


def test_no_combination_of_verdict_model_and_advice_reads_as_a_contradiction(report):
    seen = set()
    for variant in variants(report):
        lines = tuning, model, advice = summarise(variant)
        has_reason, goes_on = "): " in model, advice.startswith("Give it more")
        assert goes_on or advice.startswith("Stop here"), lines
        if re.match(AGAINST, tuning):
            assert not goes_on and (has_reason or re.search(USES_NO_TUNING, model)), lines
        if re.match(FOR, tuning):
            is_conditional = "only with a longer search" in tuning
            assert goes_on if is_conditional else "0.050 better" in tuning, lines
            assert has_reason or (USES_TUNING in model and not is_conditional), lines
            assert "too little over your model" not in advice, lines
        if "has not paid so far" in tuning:
            assert goes_on and (has_reason or re.search(USES_NO_TUNING, model)), lines
        assert has_reason or "ensemble" not in model, lines
        assert not (variant.decision.has_few_trials and not goes_on), lines
        assert max(map(len, lines)) <= 170 and sum(map(len, lines)) <= 400, lines
        if re.match("Replace", model):
            assert "not worth it" not in " ".join(details(variant).findings), lines
        seen.add((re.sub(" your model|probably ", "", tuning.partition(":")[0]), goes_on))
    assert seen >= {
        ("Tuning does not pay", False),
        ("Tuning has not paid so far", True),
        ("Tuning pays, but only with a longer search", True),
        *itertools.product(["Tuning pays", "Tuning is a close call"], [False, True]),
        *itertools.product(["Whether tuning pays is undecided"], [False, True]),
    }


@pytest.mark.parametrize(
    ("changes", "verdict", "advice"),
    [
        ({"tuned_any": False, "more_tuning": None}, "Nothing was tuned", "Give it more trials"),
        ({"beats_constant": False}, "no model is shown to beat", "Look for better columns"),
        ({"beats_constant": False, "unrewarded_auc": 0.8}, "undecided", "Choose another metric"),
        ({"unscored_defaults": ["SVM"]}, "SVM got no score", "Fix the cause"),
    ],
)
def test_an_answer_without_a_verdict_says_what_would_give_one(report, changes, verdict, advice):
    lines = summarise(replace(report, decision=report.decision.but(**changes)))
    assert verdict in lines.tuning and lines.next_step.startswith(advice)


def test_the_instruction_names_the_threshold_on_which_a_tuned_models_score_depends(report):
    decision = report.decision
    algorithm = "Baseline" if decision.own else "LightGBM"
    tuned = with_gain(decision.steps[Step.TUNED], [member(algorithm, alpha=3)], 0.05, 0.01, 0)
    steps = decision.steps | {Step.TUNED: tuned.but(recipe=tuned.recipe.but(threshold=0.125))}
    lines = summarise(replace(report, decision=decision.but(steps=steps, recommended=Step.TUNED)))
    assert "the tuned settings and a threshold of 0.125" in lines.model


def test_a_gain_that_reaches_a_tiny_minimum_is_not_shown_as_none(report):
    steps = {
        step: result.but(gain=Estimate.around(0.0004, 0.0001), verdict=Verdict.TUNE, chance=0.99)
        for step, result in report.decision.steps.items()
    }
    decision = report.decision.but(steps=steps, min_gain=0.0001)
    assert "0.0004 better" in summarise(replace(report, decision=decision)).tuning
