"""Write the three lines that open an answer: does tuning pay, what to use, and whether to go on."""

from typing import NamedTuple

from tuneworth.core.wording import listed, upper_first
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections import advice
from tuneworth.decision_study.sections.advice import NextStep
from tuneworth.decision_study.sections.classes import warning_of_missed_rows
from tuneworth.decision_study.sections.words import (
    ScoreFormat,
    baseline_name,
    count_configurations,
    model_name,
    on_validation,
    own_model_name,
    reference_name,
    scored_rows,
)
from tuneworth.decisions.records import UNCHANGED, Decision, ModelSpec, Step
from tuneworth.decisions.settings import BASELINE
from tuneworth.stats.verdict import Verdict, reaches_min_gain
from tuneworth.stats.verdict_wording import verdict_clause

_WHY_OWN_MODEL_IS_UNTUNED = {
    NextStep.FIX_FAILURES: "its tuned trials failed",
    NextStep.SEARCH_LONGER: "the budget had no room for it",
    NextStep.GIVE_SPACE: "no space is known for {estimator}",
    None: "it is frozen, and so cannot be refitted",
}


class Summary(NamedTuple):
    tuning: str
    model: str
    next_step: str


def summarise(report: DecisionReport) -> Summary:
    return Summary(_does_tuning_pay(report), _what_to_use(report), _whether_to_go_on(report))


def _does_tuning_pay(report: DecisionReport) -> str:
    """Return the verdict on tuning, which is about the user's model if there is one."""
    decision = report.decision
    if not decision.tuned_any:
        return "Nothing was tuned, so whether tuning pays is unknown."
    if not decision.beats_constant:
        return "Whether tuning pays is undecided: no model is shown to beat a constant prediction."
    if decision.unscored_defaults:
        names = listed(decision.unscored_defaults)
        return f"Whether tuning pays is undecided: {names} got no score with default parameters."
    if decision.own and Step.BASELINE_TUNED not in decision.steps:
        cause = _WHY_OWN_MODEL_IS_UNTUNED[advice.obstacle_to_tuning_own_model(decision)]
        cause = cause.format(estimator=decision.own.estimator)
        return f"Whether tuning your model pays is unknown: {cause}."
    return upper_first(_verdict(report))


def _verdict(report: DecisionReport) -> str:
    decision = report.decision
    step = advice.judged_step(decision)
    result, measured = decision.steps[step], _measured_gain(decision, step)
    subject = "tuning your model" if step == Step.BASELINE_TUNED else "tuning"
    clause = verdict_clause(result.verdict, result.chance, subject)
    if advice.pays_only_with_longer_search(decision):
        return f"{clause}, but only with a longer search: so far, {measured}."
    goes_on = advice.next_step(report) == NextStep.SEARCH_LONGER
    if advice.is_against_tuning(result) and goes_on:
        return f"{subject} has not paid so far: {measured}."
    may_be_noise = result.verdict == Verdict.UNDECIDED and result.gain != UNCHANGED
    return f"{clause}: {measured}{', which may be noise' if may_be_noise else ''}."


def _measured_gain(decision: Decision, step: Step) -> str:
    result = decision.steps[step]
    beaten = "your own settings" if step == Step.BASELINE_TUNED else baseline_name(decision)
    if result.gain == UNCHANGED:
        return f"every fold kept {beaten}"
    change = ScoreFormat.of(decision).change(
        result.gain.value, only=advice.is_against_tuning(result)
    )
    suffixes = {Step.THRESHOLD: " and a fitted threshold", Step.ADJUSTED: " and an adjustment"}
    return f"{change} than with {beaten}{suffixes.get(decision.reference, '')}"


def _what_to_use(report: DecisionReport) -> str:
    decision = report.decision
    if decision.recommended == Step.CONSTANT:
        none = f"neither {own_model_name(decision)} nor another" if decision.own else "none"
        return f"Use no model: {none} beat a constant prediction{on_validation(decision)}."
    result = decision.steps[decision.recommended]
    score = ScoreFormat.of(decision).named_score(result.score.value)
    line = f"{_instruction(report)} ({score} on {scored_rows(decision)})"
    line += f": {reason}." if (reason := why_recommended(report)) else "."
    return f"{line} {warning_of_missed_rows(report)}".rstrip()


def _instruction(report: DecisionReport) -> str:
    decision = report.decision
    spec, own = decision.steps[decision.recommended].recipe, own_model_name(decision)
    first, *others = spec.members
    postprocessing = _postprocessing(spec)
    if not others and first.algorithm == BASELINE:
        changes = listed(
            filter(None, ["the tuned settings" if first.params else "", postprocessing])
        )
        return f"Keep {own}, with {changes}" if changes else f"Keep {own} as it is"
    model = (
        f"the {report.saved} ensemble of {len(spec.members)} models"
        if others
        else " and ".join(filter(None, [model_name(first), postprocessing]))
    )
    if not decision.beats_constant:
        return f"The best bet is {model}"
    return f"Replace {own} with {model}" if decision.has_own_baseline else f"Use {model}"


def _postprocessing(spec: ModelSpec) -> str:
    """Return what a single model's score needs besides its settings, which may be nothing."""
    if spec.threshold not in (None, 0.5):
        return f"a threshold of {spec.threshold:g}"
    return "adjusted predictions" if (spec.scale, spec.shift) != (1, 0) else ""


def why_recommended(report: DecisionReport) -> str:
    """Say why the model is recommended, unless that follows from the verdict on tuning."""
    decision = report.decision
    result = decision.steps[decision.recommended]
    first, *others = result.recipe.members
    if not decision.beats_constant:
        return "do not rely on it"
    if not decision.claims_gain(decision.recommended):
        return "it is the best of the models that have a score"
    if on_validation(decision) and result.gain.value < 0:
        return "validation selected it, although the test set does not agree"
    is_ours = bool(others) or first.algorithm != BASELINE
    if is_ours and decision.has_own_baseline and (lead := _lead_over_own_model(decision)):
        return lead
    if others:
        return _why_an_ensemble(decision)
    return _why_tuned(decision) if first.params else _why_untuned(report, is_ours)


def _lead_over_own_model(decision: Decision) -> str:
    numbers, gain = ScoreFormat.of(decision), decision.steps[decision.recommended].gain
    if gain.value <= 0 or numbers.is_negligible(gain.value):
        return ""
    tuned = decision.steps.get(Step.BASELINE_TUNED)
    is_ahead_of_tuned = tuned and tuned.verdict == Verdict.TUNE and gain.value > tuned.gain.value
    lead = f"it gains {numbers.size(gain.value)} over {reference_name(decision, 'yours')}"
    return f"{lead}, which is more than tuning gains" if is_ahead_of_tuned else lead


def _why_an_ensemble(decision: Decision) -> str:
    numbers, gain = ScoreFormat.of(decision), decision.steps[decision.recommended].gain.value
    if gain <= 0 or numbers.is_negligible(gain):
        return "no model is clearly better, and averaging is the safer bet"
    return f"it gains {numbers.size(gain)} over {reference_name(decision)}"


def _why_tuned(decision: Decision) -> str:
    judged = decision.steps[advice.judged_step(decision)]
    if judged.verdict == Verdict.TUNE and reaches_min_gain(judged.gain.value, decision.min_gain):
        return ""
    if judged.verdict == Verdict.UNDECIDED:
        return "that is the better bet"
    if decision.steps[decision.recommended].gain.value > 0:
        return "the trials have been run, so take their small gain"
    return "they did best in the final selection, on all rows"


def _why_untuned(report: DecisionReport, is_ours: bool) -> str:
    decision = report.decision
    if decision.own and decision.own.is_frozen and not is_ours:
        return "our best did not gain enough over it"
    judged = decision.steps[advice.judged_step(decision)]
    if judged.verdict != Verdict.TUNE and judged.gain.value < decision.min_gain:
        return ""
    if report.options.simple:
        return "it is the simplest model near the best"
    if not reaches_min_gain(judged.gain.value, decision.min_gain):
        return "no tuned model is far enough ahead yet"
    return f"the final selection{on_validation(decision)} put no tuned model far enough ahead"


def _whether_to_go_on(report: DecisionReport) -> str:
    decision, option = report.decision, report.interface.option
    match advice.next_step(report):
        case NextStep.CHANGE_METRIC:
            return (
                f"Choose another metric, or give {option('costs')}: the columns do predict the "
                f"target (ROC AUC {decision.unrewarded_auc:.3f}), but this metric hardly shows it."
            )
        case NextStep.IMPROVE_DATA:
            return "Look for better columns or more rows, before you search longer."
        case NextStep.FIX_FAILURES:
            return "Fix the cause that “Failures” names, and then decide again."
        case NextStep.GIVE_SPACE:
            return f"To find out, give the parameters to tune with {option('space')}."
        case NextStep.SEARCH_LONGER:
            return f"Give it more {report.budget}: {_why_go_on(report)}."
        case NextStep.STOP:
            return f"Stop here: {_why_stop(decision)}."


def _why_go_on(report: DecisionReport) -> str:
    decision = report.decision
    if not decision.tuned_any:
        return "no tuned model has a score yet"
    if not decision.beats_constant:
        return f"only {decision.design.rows:,} of the rows were used"
    if advice.obstacle_to_tuning_own_model(decision):
        return "your model has yet to be tuned"
    if (more := decision.more_tuning) is None:
        return "what a longer search would add is still unknown"
    if advice.has_rows_to_settle(report):
        return f"about {decision.rows_to_settle:,} rows would settle it, and your table has them"
    is_useful = reaches_min_gain(more.value, decision.min_gain)
    if decision.has_few_trials and not is_useful:
        return f"{count_configurations(decision)} are too few to rule out a larger gain"
    own = decision.steps.get(Step.BASELINE_TUNED)
    is_for_ours = own and own.verdict != Verdict.TUNE
    search = "a search of all algorithms" if is_for_ours else "a search"
    return f"{search} ten times as long would add {_about(decision, more.value)}"


def _why_stop(decision: Decision) -> str:
    assert decision.more_tuning is not None
    if reaches_min_gain(more := decision.more_tuning.value, decision.min_gain):
        return (
            f"even a search ten times as long would gain too little over {baseline_name(decision)}"
        )
    if (rows := decision.rows_to_settle) and not decision.own:
        kind = "test rows" if on_validation(decision) else "rows"
        return f"more trials would add little, and it would take about {rows:,} {kind} to settle it"
    return f"a search ten times as long would add {_about(decision, more, only=True)}"


def _about(decision: Decision, gain: float, only: bool = False) -> str:
    numbers = ScoreFormat.of(decision)
    if gain <= 0 or numbers.is_negligible(gain):
        return "next to nothing"
    return f"{'only ' if only else ''}about {numbers.size(gain)}"
