"""The one rule that says whether tuning pays. It follows the expected gain, and gives its chance.

Few tables can prove a gain of 0.01, but acting on the estimate seldom costs much. So a verdict is
withheld only where a real loss is at risk. Records hold these, so it imports no numeric library.
"""

import math
from enum import StrEnum
from statistics import NormalDist
from typing import NamedTuple

from tuneworth.core.wording import percent
from tuneworth.stats.estimate import Estimate

_NORMAL = NormalDist()
_SURE, _LIKELY = 0.85, 0.65  # the chances from which a verdict is worded firmly, or as probable


class Verdict(StrEnum):
    TUNE = "tune"
    KEEP = "keep defaults"
    UNDECIDED = "undecided"


class Certainty(StrEnum):
    FIRM = "firm"
    PROBABLE = "probable"
    CLOSE = "close"


class Judgement(NamedTuple):
    verdict: Verdict
    chance: float | None  # that the true gain is worth having. None where it has no interval


def judge(gain: Estimate, min_gain: float, confidence: float, beats_constant: bool) -> Judgement:
    """It takes the true gain to lie normally around the estimate, as widely as its interval."""
    if gain.margin is None or not math.isfinite(gain.value):
        return Judgement(Verdict.UNDECIDED, None)
    error = max(gain.margin / _NORMAL.inv_cdf((1 + confidence) / 2), 1e-12)
    lead = (gain.value - min_gain) / error
    # How far the true gain is expected to lie on the other side of the least worth having.
    regret = error * (_NORMAL.pdf(lead) - abs(lead) * _NORMAL.cdf(-abs(lead)))
    if not beats_constant or regret > min_gain > 0:
        return Judgement(Verdict.UNDECIDED, _NORMAL.cdf(lead))
    pays = is_worth_having(gain.value, min_gain)
    return Judgement(Verdict.TUNE if pays else Verdict.KEEP, _NORMAL.cdf(lead))


def is_worth_having(gain: float, min_gain: float) -> bool:
    """Where the verdict is withheld, this is still the better bet."""
    return gain >= min_gain and gain > 0


def certainty(chance: float) -> Certainty:
    """Of whichever verdict the chance favours."""
    sureness = max(chance, 1 - chance)
    if sureness >= _SURE:
        return Certainty.FIRM
    return Certainty.PROBABLE if sureness >= _LIKELY else Certainty.CLOSE


def whether_it_pays(subject: str, chance: float) -> str:
    """Such as “Tuning probably pays”."""
    verbs = {
        Certainty.FIRM: ("does not pay", "pays"),
        Certainty.PROBABLE: ("probably does not pay", "probably pays"),
        Certainty.CLOSE: ("is a close call", "is a close call"),
    }
    return f"{subject} {verbs[certainty(chance)][chance >= 0.5]}"


def as_percent(chance: float) -> str:
    """No sample makes a gain certain, so it is never 0% or 100%."""
    if chance > 0.99:
        return "over 99%"
    return "under 1%" if chance < 0.01 else percent(chance)


def rows_to_settle(gain: Estimate, min_gain: float, confidence: float, rows: int) -> int | None:
    """So many that even an estimate of just `min_gain` gets a verdict. Rounded up to two digits."""
    if gain.margin is None or min_gain <= 0:
        return None
    largest_regret = gain.margin / _NORMAL.inv_cdf((1 + confidence) / 2) * _NORMAL.pdf(0)
    needed = rows * (largest_regret / min_gain) ** 2
    unit = 10 ** max(len(str(int(needed))) - 2, 0)
    return int(math.ceil(needed / unit) * unit)
