"""From gains to verdicts, and to the one step that is recommended."""

import math
from collections.abc import Callable, Mapping

from tuneworth.decisions.records import Step, Verdict
from tuneworth.stats.estimate import Estimate

Gains = Callable[[Step, Step], Estimate]  # of the second step over the first


def verdict_on(gain: Estimate, min_gain: float) -> Verdict:
    """Between no gain and twice the least worth having, either answer costs little."""
    if gain.low is None or gain.high is None:
        return Verdict.UNDECIDED
    if gain.value >= min_gain and gain.low > 0:
        return Verdict.TUNE
    if gain.value < min_gain and gain.high < 2 * min_gain:
        return Verdict.KEEP
    return Verdict.UNDECIDED


def rows_to_settle(gain: Estimate, min_gain: float, rows: int) -> int | None:
    """If the gain stayed as it is. Rounded up to two digits."""
    room = gain.value if gain.value >= min_gain else 2 * min_gain - gain.value
    if gain.high is None or room <= 0:
        return None
    needed = rows * ((gain.high - gain.value) / room) ** 2
    unit = 10 ** max(len(str(int(needed))) - 2, 0)
    return int(math.ceil(needed / unit) * unit)


def recommend(verdicts: Mapping[Step, Verdict | None], gains: Gains, min_gain: float) -> Step:
    """The simplest step that no other beats by a gain worth having.

    Only a clear gain counts against the constant, so that noise is never offered as a model.
    """
    steps = [
        step for step in Step if step in verdicts and step not in (Step.CONSTANT, Step.HALF_ROWS)
    ]
    if all(verdict_on(gains(Step.CONSTANT, step), min_gain) != Verdict.TUNE for step in steps):
        return Step.CONSTANT
    allowed = [step for step in steps if verdicts[step] != Verdict.KEEP]
    if Verdict.TUNE in verdicts.values():
        allowed = [step for step in allowed if verdicts[step]]
    return next(
        step
        for step in allowed
        if all(gains(step, other).value < max(min_gain, 1e-12) for other in allowed)
    )
