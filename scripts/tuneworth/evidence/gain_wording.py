"""This module words a gain over many datasets, for the report and for `tuneworth evidence`."""

from collections.abc import Iterator

from tuneworth.core.wording import counted, listed, percent, signed
from tuneworth.evidence.records import BestModelFinding, GainSummary, SearchSetup
from tuneworth.report.terms import gain_unit
from tuneworth.stats.verdict import Verdict, reaches_min_gain
from tuneworth.stats.verdict_wording import (
    Certainty,
    certainty,
    verdict_advice,
    verdict_clause,
    why_undecided,
)

BEST_MODEL_QUESTION = "Does the best tuned model beat the best default model"
GAIN_MEANS = (
    "A family is a group of related datasets, such as those from one generator, and counts once. "
    "Over five or more families, the gain is their mean without the highest and the lowest, and a "
    "verdict is given only if it holds with any one family left out."
)
_SPACES = {
    "paper": "Sipper's search spaces",
    "practical": "the practical search spaces",
    "long": "narrow or wide search spaces",
    "config": "this run's search spaces",
}


def setup_phrase(setup: SearchSetup) -> str:
    """Name a budget and its spaces, as in “50 trials of Bayesian search in Sipper's …”."""
    trials = counted(setup.trials, "trial")
    if setup.most_trials and setup.most_trials > setup.trials:
        trials = f"{setup.trials} to {counted(setup.most_trials, 'trial')}"
    search = setup.search.replace("bayesian", "Bayesian")
    return f"{trials} of {search} search in {_SPACES[setup.spaces]}"


def sample_phrase(summary: GainSummary) -> str:
    """Count the datasets and families behind a gain."""
    families = counted(summary.gain.families, "family", "families")
    return f"{counted(summary.datasets, 'dataset')} in {families}"


def verdict_sentence(summary: GainSummary, min_gain: float) -> str:
    """Return what to do, and why, as in “Keep the defaults: tuning probably does not pay.”"""
    if summary.gain.low is None:
        return "There are too few unrelated datasets for a verdict."
    if not summary.beats_constant:
        return "There is no verdict: this sample does not show that it beats a constant prediction."
    reason = verdict_clause(summary.verdict, summary.chance)
    if summary.verdict == Verdict.UNDECIDED:
        reason = why_undecided(summary.rests_on_one_family)
    return f"{verdict_advice(summary.verdict, summary.gain.value, min_gain)}: {reason}."


def spread_sentence(summary: GainSummary, min_gain: float) -> str:
    """Return a sentence on how often tuning paid, and on its typical and its mean gain."""
    return (
        f"Tuning gained {min_gain:g} or more on {percent(summary.share_paid)} of the datasets. The "
        f"median gain is {signed(summary.median)}, and the plain mean {signed(summary.mean)}."
    )


def influence_sentences(summary: GainSummary) -> Iterator[str]:
    """Yield a sentence on the gain without its most influential family, if there is a verdict."""
    if summary.gain_without_it is not None:
        yield (
            f"Without the most influential dataset and its relatives ({summary.influential_family})"
            f", the gain is {signed(summary.gain_without_it)}."
        )


def describe_best_models(finding: BestModelFinding, min_gain: float) -> Iterator[str]:
    """Yield the sentences that answer BEST_MODEL_QUESTION, and name the model to start with."""
    summary = finding.summary
    yield _short_answer(summary, min_gain)
    algorithms = len(finding.gains_over_top_default)
    choice = f" On each dataset, cross-validation chose both models among {algorithms} algorithms."
    yield (
        f"With {setup_phrase(finding.setup)}, the best tuned model's {gain_unit(finding.metric)} "
        f"is {summary.gain.as_gain()}.{choice if algorithms > 1 else ''}"
    )
    yield " ".join([spread_sentence(summary, min_gain), *influence_sentences(summary)])
    if summary.beats_constant:
        yield _single_model_sentences(finding, min_gain)


def _short_answer(summary: GainSummary, min_gain: float) -> str:
    """Answer BEST_MODEL_QUESTION in a few words, and say what to do."""
    if summary.chance is None or not summary.beats_constant:
        return verdict_sentence(summary, min_gain)
    pays = reaches_min_gain(summary.gain.value, min_gain)
    advice = "tune them" if pays else "keep their defaults"
    if summary.verdict == Verdict.UNDECIDED:
        reason = why_undecided(summary.rests_on_one_family)
        return f"That is undecided: {reason}. For now, if you compare algorithms, {advice}."
    answer = {
        Certainty.FIRM: "Yes" if pays else f"Not by {min_gain:g} or more",
        Certainty.PROBABLE: "Probably" if pays else f"Probably not by {min_gain:g} or more",
        Certainty.CLOSE: "That is a close call",
    }[certainty(summary.chance)]
    return f"{answer}. If you compare algorithms, {advice}."


def _single_model_sentences(finding: BestModelFinding, min_gain: float) -> str:
    """Recommend one algorithm. It is tuned only if that pays with any one family left out."""
    default, tuned = finding.top_default[0], finding.top_tuned[0]
    gain = finding.gains_over_top_default[tuned]
    without = gain if finding.top_gain_without is None else finding.top_gain_without
    if reaches_min_gain(min(gain, without), min_gain):
        advice = f"tune {tuned}{_runners_up(finding.top_tuned)}"
        rival = "its defaults" if tuned == default else f"the best default, {default}"
        reason = f"It gains {signed(gain)} over {rival}."
    else:
        advice = f"use {default}{_runners_up(finding.top_default)} with its defaults"
        rival = "Tuning it" if tuned == default else f"The best tuned one, {tuned},"
        reason = f"{rival} gains only {signed(gain)}." if gain > 0 else f"{rival} does no better."
        if reaches_min_gain(gain, min_gain):
            reason = f"{rival} gains {signed(gain)}, but {signed(without)} without one dataset."
    return f"If you try only one algorithm, {advice}. {reason}"


def _runners_up(names: list[str]) -> str:
    return f" (level with {listed(names[1:])})" if names[1:] else ""
