"""This module puts a verdict and its chance into words, so that every report words them alike.

The command line uses it, so it imports no numeric library.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, NamedTuple

from tuneworth.core.wording import listed, number, percent
from tuneworth.stats.verdict import Verdict, reaches_min_gain

Tense = Literal["present", "past"]
SAMPLE_TOO_SMALL = "the sample is too small for a verdict"
ONE_FAMILY_DECIDES = "the answer changes if one group of related datasets is left out"
# From these probabilities on, a verdict is worded as firm or as probable.
_FIRM_FROM = 0.85
_PROBABLE_FROM = 0.65
# For each tense, these are the predicates for “tune”, for “keep defaults” and for a close call.
_PREDICATES = {
    "present": ("pays", "does not pay", "is a close call"),
    "past": ("paid", "did not pay", "was a close call"),
}


class Certainty(StrEnum):
    """The certainty of a verdict decides how strongly it is worded."""

    FIRM = "firm"
    PROBABLE = "probable"
    CLOSE = "close"


class NamedVerdict(NamedTuple):
    """This is a verdict and its chance, with the name of what it is about, such as an algorithm."""

    name: str
    verdict: Verdict
    chance: float


def certainty(chance: float) -> Certainty:
    """Return the certainty of whichever verdict this probability favours."""
    probability = max(chance, 1 - chance)
    if probability >= _FIRM_FROM:
        return Certainty.FIRM
    return Certainty.PROBABLE if probability >= _PROBABLE_FROM else Certainty.CLOSE


def verdict_clause(
    verdict: Verdict | None, chance: float | None, subject: str = "tuning", tense: Tense = "present"
) -> str:
    """Return a verdict as a clause in lower case, such as “tuning probably pays”.

    A verdict without a chance is worded as firm.
    """
    pays, does_not_pay, is_close = _PREDICATES[tense]
    if verdict not in (Verdict.TUNE, Verdict.KEEP):
        return f"whether {subject} {pays} is undecided"
    strength = Certainty.FIRM if chance is None else certainty(chance)
    if strength == Certainty.CLOSE:
        return f"{subject} {is_close}"
    adverb = "probably " if strength == Certainty.PROBABLE else ""
    return f"{subject} {adverb}{pays if verdict == Verdict.TUNE else does_not_pay}"


def grouped_clauses(
    verdicts: Iterable[NamedVerdict], tense: Tense = "present", max_names: int = 6
) -> list[str]:
    """Return a clause for each group of verdicts that are worded alike, as in “tuning pays for A”.

    The groups run from the highest chance to the lowest, and the undecided come last. Within a
    group, the names keep their order.
    """
    groups: dict[str, list[NamedVerdict]] = {}
    for named in verdicts:
        groups.setdefault(verdict_clause(named.verdict, named.chance, tense=tense), []).append(
            named
        )

    def position(clause: str) -> tuple[bool, float]:
        first = groups[clause][0]
        return first.verdict == Verdict.UNDECIDED, -first.chance

    return [
        f"{clause} for {listed((named.name for named in groups[clause]), max_names)}"
        for clause in sorted(groups, key=position)
    ]


def why_undecided(rests_on_one_family: bool) -> str:
    """Return the clause that says why a gain with an interval has no verdict."""
    return ONE_FAMILY_DECIDES if rests_on_one_family else SAMPLE_TOO_SMALL


def verdict_advice(verdict: Verdict, gain: float, min_gain: float) -> str:
    """Return what to do about a verdict, such as “Keep the defaults”.

    If the verdict is undecided, the advice is provisional, and follows the estimated gain.
    """
    if verdict == Verdict.UNDECIDED:
        return "For now, tune" if reaches_min_gain(gain, min_gain) else "For now, keep the defaults"
    return "Tune" if verdict == Verdict.TUNE else "Keep the defaults"


def useful_gain_phrase(metric: str, min_gain: float, *, lower: bool, relative: bool) -> str:
    """Describe the minimum useful gain, as in “raise ROC AUC by 0.01 or more”.

    `metric` is the metric's name as a sentence has it, and `lower` is true if lower scores are
    better. A `relative` gain is the fraction by which an error falls.
    """
    if relative:
        error = metric.removeprefix("1 − ").removeprefix("neg_")
        return f"reduce {error} by {100 * min_gain:.3g}% or more"
    amount = f"{min_gain:.3g}" if min_gain < 100 else number(min_gain, 0)
    return f"{'reduce' if lower else 'raise'} {metric} by {amount} or more"


def chance_sentence(chance: float, subject: str, useful_gain: str) -> str:
    """Return the sentence that gives a verdict's chance.

    An example is “There is a 34% chance that a full search would raise ROC AUC by 0.01 or more.”
    `useful_gain` comes from `useful_gain_phrase`.
    """
    bound, _, figure = as_percent(chance).rpartition(" ")
    article = "an" if figure.startswith(("8", "11", "18")) else "a"
    amount = f"{bound} {article} {figure}".lstrip()
    return f"There is {amount} chance that {subject} would {useful_gain}."


def as_percent(chance: float) -> str:
    """Format a probability, but never as 0% or 100%, since no sample makes a gain certain."""
    if chance > 0.99:
        return "over 99%"
    return "under 1%" if chance < 0.01 else percent(chance)
