"""Rank all that was measured to improve the score, such as tuning, more data and ensembling."""

from tuneworth.data.settings import TIME
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.words import ScoreFormat
from tuneworth.decisions.records import Step
from tuneworth.stats.estimate import Estimate


def what_would_help(report: DecisionReport) -> str:
    if not report.decision.beats_constant or not (gains := _measured_gains(report)):
        return ""
    numbers = ScoreFormat(report.decision.objective)
    ranked = sorted(gains, key=lambda name: -gains[name].value)
    listing = "; ".join(f"{name}, {numbers.gain_with_range(gains[name])}" for name in ranked)
    return f"What helps most, by the gain {numbers.in_unit}: {listing}."


def _measured_gains(report: DecisionReport) -> dict[str, Estimate]:
    decision = report.decision
    of_step = {
        step: result.gain for step, result in decision.steps.items() if decision.claims_gain(step)
    }
    more_data = "twice as much history" if report.table.splitter == TIME else "twice as much data"
    tuning = "tuning and switching" if decision.has_own_baseline else "tuning"
    gains = {
        "the free text": decision.text,
        more_data: decision.doubling,
        "moving the threshold": of_step.get(Step.THRESHOLD),
        "adjusting the predictions to the metric": of_step.get(Step.ADJUSTED),
        "tuning your model": of_step.get(Step.BASELINE_TUNED),
        tuning: of_step.get(Step.TUNED) if decision.tuned_any else None,
        "an ensemble in place of the best single model": decision.blending,
    }
    return {name: gain for name, gain in gains.items() if gain}
