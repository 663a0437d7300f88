"""More of what? All that was measured to move the score, in one ranked list."""

from tuneworth.data.settings import TIME
from tuneworth.decisions.analysis.results import Decided
from tuneworth.decisions.records import Step
from tuneworth.decisions.sections.words import Numbers
from tuneworth.stats.estimate import Estimate


def more_of_what(decided: Decided) -> str:
    if not decided.decision.beats_constant or not (levers := _levers(decided)):
        return ""
    numbers, ranked = (
        Numbers(decided.decision.objective),
        sorted(levers, key=lambda n: -levers[n].value),
    )
    gains = "; ".join(f"{name}, {numbers.gain_with_range(levers[name])}" for name in ranked)
    return f"More of what? By the gain {numbers.in_unit}: {gains}."


def _levers(decided: Decided) -> dict[str, Estimate]:
    decision = decided.decision
    gains = {step: result.gain for step, result in decision.steps.items()}
    half = round(decision.testing.fitted_rows / 2)
    older = " with older ones" * (decided.table.splitter == TIME)
    tuning = "tuning and switching" if decision.has_own_baseline else "tuning"
    levers = {
        "the free text": decision.text,
        f"doubling the fitted rows from {half:,}{older}": decision.doubling,
        "moving the threshold": gains.get(Step.THRESHOLD),
        "tuning your model": gains.get(Step.BASELINE_TUNED),
        tuning: gains[Step.TUNED] if decision.tuned_any else None,
        "blending": decision.blending,
    }
    return {name: gain for name, gain in levers.items() if gain}
