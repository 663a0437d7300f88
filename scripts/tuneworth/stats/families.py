"""This module judges a gain over families of datasets, so that no single family decides.

Gains have heavy tails: one split on which a default fails can outweigh all others in a mean. So the
expected gain is a trimmed mean, which benchmarks/evidence/estimators.py compares with its rivals.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tuneworth.stats.estimate import Estimate
from tuneworth.stats.intervals import MIN_FAMILIES, t_interval
from tuneworth.stats.verdict import Verdict, judge, reaches_min_gain


@dataclass(frozen=True)
class FamilyJudgement:
    """A FamilyJudgement is a verdict over families, and says how much it depends on any one."""

    gain: Estimate
    verdict: Verdict
    chance: float | None = None
    # Leaving out this family moves the gain farthest in the direction of the opposite verdict.
    influential_family: str = ""
    gain_without_it: float = math.nan
    # This is set if the verdict is withheld only because that family decides it.
    rests_on_one_family: bool = False


def expected_gain(gains: ArrayLike, confidence: float) -> Estimate:
    """Return the mean of one gain per family, without the highest gain and the lowest.

    The interval is the t interval of a trimmed mean, from the winsorised variance. With fewer than
    MIN_FAMILIES gains, the result is their plain mean, without an interval.
    """
    ordered = np.sort(np.asarray(gains, dtype=float))
    if len(ordered) < MIN_FAMILIES:
        return Estimate(value=ordered.mean() if len(ordered) else math.nan)
    kept = ordered[1:-1]
    winsorised = ordered.clip(kept[0], kept[-1])
    squares = ((winsorised - winsorised.mean()) ** 2).sum()
    error = math.sqrt(squares / (len(kept) * (len(kept) - 1)))
    return t_interval(float(kept.mean()), error, len(kept) - 1, confidence)


def judge_families(
    gains: pd.Series, min_gain: float, confidence: float, beats_constant: bool
) -> FamilyJudgement:
    """Judge one gain per family, and withhold a verdict that leaving out one family would reverse.

    `gains` is indexed by the families' names.
    """
    gain = expected_gain(gains, confidence)
    verdict, chance = judge(gain, min_gain, confidence, beats_constant)
    if gain.low is None:
        return FamilyJudgement(gain, verdict)
    pays = reaches_min_gain(gain.value, min_gain)
    family, without = _leave_out_most_influential(gains, pays)
    is_fragile = verdict != Verdict.UNDECIDED and reaches_min_gain(without, min_gain) != pays
    return FamilyJudgement(
        gain, Verdict.UNDECIDED if is_fragile else verdict, chance, family, without, is_fragile
    )


def _leave_out_most_influential(gains: pd.Series, pays: bool) -> tuple[str, float]:
    """Return the family that most favours the verdict, and the gain of the other families.

    Where tuning pays, the result is the plain mean if that is lower than the trimmed one, so that
    trimming a large loss cannot be the reason for the advice to tune.
    """
    family = gains.idxmax() if pays else gains.idxmin()
    others = np.sort(gains.drop(family).to_numpy())
    trimmed = float(others[1:-1].mean())
    return str(family), min(trimmed, float(others.mean())) if pays else trimmed
