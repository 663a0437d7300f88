"""This module has the one rule that decides whether tuning pays, and with what probability.

Few datasets are large enough to prove a gain of 0.01, but acting on the estimate seldom costs much.
So the verdict follows the expected gain, and is withheld only if a real loss is at risk. Records
hold verdicts, so this module imports no numeric library.
"""

import math
from enum import StrEnum
from statistics import NormalDist
from typing import NamedTuple

from tuneworth.stats.estimate import Estimate

_NORMAL = NormalDist()


class Verdict(StrEnum):
    TUNE = "tune"
    KEEP = "keep defaults"
    UNDECIDED = "undecided"


class Judgement(NamedTuple):
    """A judgement is a verdict, with the probability that the true gain reaches `min_gain`."""

    verdict: Verdict
    chance: float | None  # This is None if the gain has no interval.


def judge(gain: Estimate, min_gain: float, confidence: float, beats_constant: bool) -> Judgement:
    """Decide whether an estimated gain justifies tuning.

    The true gain is taken to be normally distributed around the estimate, with the standard error
    that its interval implies. The verdict is undecided if the expected regret exceeds a positive
    `min_gain`, or if the model does not beat a dummy baseline.
    """
    if gain.margin is None or not math.isfinite(gain.value):
        return Judgement(Verdict.UNDECIDED, None)
    standard_error = max(gain.margin / _NORMAL.inv_cdf((1 + confidence) / 2), 1e-12)
    z_score = (gain.value - min_gain) / standard_error
    # The regret is the expected distance by which the true gain lies on the other side of min_gain.
    regret = standard_error * (_NORMAL.pdf(z_score) - abs(z_score) * _NORMAL.cdf(-abs(z_score)))
    if not beats_constant or regret > min_gain > 0:
        return Judgement(Verdict.UNDECIDED, _NORMAL.cdf(z_score))
    pays = reaches_min_gain(gain.value, min_gain)
    return Judgement(Verdict.TUNE if pays else Verdict.KEEP, _NORMAL.cdf(z_score))


def reaches_min_gain(gain: float, min_gain: float) -> bool:
    """Return whether a gain is positive and reaches the minimum useful gain.

    Even if the verdict is undecided, this gives the choice with the better expected outcome.
    """
    return gain >= min_gain and gain > 0


def rows_to_settle(gain: Estimate, min_gain: float, confidence: float, rows: int) -> int | None:
    """Return the rows with which even an estimate of exactly `min_gain` would get a verdict.

    The number is rounded up to two significant digits. It is None if the gain has no interval, or
    if `min_gain` is 0.
    """
    if gain.margin is None or min_gain <= 0:
        return None
    largest_regret = gain.margin / _NORMAL.inv_cdf((1 + confidence) / 2) * _NORMAL.pdf(0)
    needed = rows * (largest_regret / min_gain) ** 2
    unit = 10 ** max(len(str(int(needed))) - 2, 0)
    return int(math.ceil(needed / unit) * unit)
