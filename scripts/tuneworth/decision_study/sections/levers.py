"""More of what? All that was measured to move the score, in one ranked list."""

from tuneworth.data.settings import TIME
from tuneworth.decision_study.reports import DecisionReport
from tuneworth.decision_study.sections.words import ScoreFormat
from tuneworth.decisions.records import Step
from tuneworth.stats.estimate import Estimate


def what_would_help(report: DecisionReport) -> str:
    if not report.decision.beats_constant or not (levers := _levers(report)):
        return ""
    numbers, ranked = (
        ScoreFormat(report.decision.objective),
        sorted(levers, key=lambda n: -levers[n].value),
    )
    gains = "; ".join(f"{name}, {numbers.gain_with_range(levers[name])}" for name in ranked)
    return f"More of what? By the gain {numbers.in_unit}: {gains}."


def _levers(report: DecisionReport) -> dict[str, Estimate]:
    decision = report.decision
    gains = {
        step: result.gain for step, result in decision.steps.items() if decision.claims_gain(step)
    }
    half = round(decision.testing.fitted_rows / 2)
    older = " with older ones" * (report.table.splitter == TIME)
    tuning = "tuning and switching" if decision.has_own_baseline else "tuning"
    levers = {
        "the free text": decision.text,
        f"doubling the fitted rows from {half:,}{older}": decision.doubling,
        "moving the threshold": gains.get(Step.THRESHOLD),
        "adjusting the predictions to the metric": gains.get(Step.ADJUSTED),
        "tuning your model": gains.get(Step.BASELINE_TUNED),
        tuning: gains.get(Step.TUNED) if decision.tuned_any else None,
        "blending": decision.blending,
    }
    return {name: gain for name, gain in levers.items() if gain}
