"""Rank all that was measured to improve the score, such as tuning, more data and ensembling."""

from tuneworth.data.settings import TIME
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.words import ScoreFormat, is_baseline_recommended
from tuneworth.decisions.records import Decision, Step
from tuneworth.stats.estimate import Estimate


def what_would_help(report: DecisionReport) -> str:
    """Rank the gains, if there is one besides those of tuning and of the ensemble."""
    if not report.decision.beats_constant or not (gains := _gains_besides_tuning(report)):
        return ""
    gains |= _gains_of_the_search(report.decision)
    numbers = ScoreFormat.of(report.decision)
    ranked = sorted(gains, key=lambda name: -gains[name].value)
    listing = "; ".join(f"{name}, {numbers.gain_with_range(gains[name])}" for name in ranked)
    return f"What helps most, by the {numbers.gain_unit}: {listing}."


def _gains_besides_tuning(report: DecisionReport) -> dict[str, Estimate]:
    """The gain from more rows is the baseline's, and so counts only if that is recommended."""
    decision = report.decision
    more_data = "twice as much history" if report.table.splitter == TIME else "twice as much data"
    gains = {
        "the free text (in the best default)": decision.text,
        more_data: decision.doubling if is_baseline_recommended(decision) else None,
        "moving the threshold": _gain_of(decision, Step.THRESHOLD),
        "adjusting the predictions to the metric": _gain_of(decision, Step.ADJUSTED),
    }
    return {name: gain for name, gain in gains.items() if gain}


def _gains_of_the_search(decision: Decision) -> dict[str, Estimate]:
    tuning = "tuning and switching" if decision.has_own_baseline else "tuning"
    gains = {
        "tuning your model": _gain_of(decision, Step.BASELINE_TUNED),
        tuning: _gain_of(decision, Step.TUNED) if decision.tuned_any else None,
        "an ensemble in place of one model": decision.blending,
    }
    return {name: gain for name, gain in gains.items() if gain}


def _gain_of(decision: Decision, step: Step) -> Estimate | None:
    is_known = step in decision.steps and decision.claims_gain(step)
    return decision.steps[step].gain if is_known else None
