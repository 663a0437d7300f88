"""Steps, models and estimates as they read in a sentence or a cell."""

import math
from collections import defaultdict

from tuneworth.core.wording import MISSING, counted, interval, listed, number, percent, signed
from tuneworth.decide.records import Estimate, Member, Recipe, Step
from tuneworth.decide.settings import CONSTANT
from tuneworth.metrics.settings import METRICS
from tuneworth.report.terms import setting

STEP_NAMES = {
    Step.CONSTANT: "Constant guess",
    Step.BASELINE: "Best default",
    Step.THRESHOLD: "Default with threshold",
    Step.TUNED: "Tuned",
    Step.BLEND: "Blend",
    Step.HALF_ROWS: "Default on half the rows",
}
_NAMES = {CONSTANT: "a constant guess", "Linear": "a linear model", "SVM": "an SVM"}


def algorithm_in_sentence(name: str) -> str:
    return _NAMES.get(name, name)


def settings_of(member: Member) -> str:
    params = [f"{name}={setting(value)}" for name, value in sorted(member.params.items())]
    return ", ".join([*params, *[counted(member.rounds or 0, "round")] * bool(member.rounds)])


def model_of(recipe: Recipe) -> str:
    """For a table's cell."""
    if len(recipe.members) > 1:
        return shares_of(recipe)
    (member,) = recipe.members
    return f"{member.algorithm} ({settings_of(member)})" if member.params else member.algorithm


def shares_of(recipe: Recipe) -> str:
    shares: dict[str, float] = defaultdict(float)
    for member in recipe.members:
        shares[member.algorithm] += member.weight
    by_share = sorted(shares, key=lambda name: -shares[name])
    return listed((f"{percent(shares[name])} {name}" for name in by_share), most=9)


def score_range(score: Estimate, metric: str) -> str:
    if score.low is None:
        return MISSING
    return f"{score_text(score.low, metric)} to {score_text(score.high, metric)}"


def score_text(value: float | None, metric: str) -> str:
    """An error is in the target's own units, which may be tiny or huge."""
    if not value or not METRICS[metric].lower:
        return number(value)
    return number(value, max(2 - math.floor(math.log10(abs(value))), 0))


def gain_range(gain: Estimate) -> str:
    return MISSING if gain.low is None or gain.high is None else interval(gain.low, gain.high)


def gain_text(gain: Estimate) -> str:
    return signed(gain.value) + (" (no interval)" if gain.low is None else f" ({gain_range(gain)})")
