"""This module turns the findings of the shipped studies into sentences for the user."""

from collections.abc import Iterator, Mapping

from tuneworth.core.struct import Params
from tuneworth.core.wording import counted, duration, listed, percent, signed
from tuneworth.evidence.records import AlgorithmFinding, GainBySize, MeanGain
from tuneworth.evidence.shipped import PAPER, StudyFinding, all_evidence
from tuneworth.report.terms import chance_of_useful_gain, in_sentence, setting
from tuneworth.search.settings import DeclaredDimension
from tuneworth.stats.verdict import Verdict
from tuneworth.stats.verdict_wording import (
    NamedVerdict,
    grouped_clauses,
    verdict_advice,
    verdict_clause,
)

MIN_GAIN = 0.01  # The shipped verdicts use this minimum useful gain.
_MIN_TUNABILITY = 0.001  # A parameter with a smaller predicted gain is not mentioned.
_MAX_NAMED_ALGORITHMS = 2  # A clause names at most this many algorithms.
DeclaredSpace = Mapping[str, DeclaredDimension]
_SPACE_DESCRIPTIONS = {"paper": "Sipper's space", "practical": "a practical space"}


def finding_heading(evidence: StudyFinding) -> str:
    """Return a heading that names the algorithm, and says how the study tuned it."""
    study, finding = evidence
    trials = counted(study.protocol.trials, "trial")
    space = _SPACE_DESCRIPTIONS[study.spaces]
    heading = f"{finding.algorithm}, with {trials} of Bayesian search in {space}"
    if study.protocol.default_trials > 1:
        heading += f", against the best of {study.protocol.default_trials} default models"
    return heading


def describe_finding(finding: AlgorithmFinding) -> Iterator[str]:
    """Yield the sentences that report a finding, starting with its verdict."""
    yield _verdict_sentences(finding)
    yield (
        f"Tuning gained {finding.gain.as_gain()} in {in_sentence(finding.metric)}, over "
        f"{_family_count(finding.gain)} of related datasets."
    )
    for size in finding.by_size:
        yield f"With {_row_range(size)}: {size.gain.as_gain()}, over {_family_count(size.gain)}."
    yield f"It scored below the default on {percent(finding.harm_rate)} of the splits."
    if finding.missing:
        yield f"{counted(finding.missing, 'split')} gave no score, and could not be included."
    yield f"A search took a median of {duration(finding.seconds)} on one core."
    yield _tunability_sentence(finding)
    if finding.learned_gain:
        yield _learned_default_sentences(finding.learned_default, finding.learned_gain)


def where_tuning_paid(task: str, spaces: Mapping[str, DeclaredSpace]) -> str:
    """Return a sentence on which algorithms were worth tuning in the shipped studies.

    The report quotes it when a run is too small for verdicts of its own. `spaces` maps the run's
    algorithms to their search spaces. If no shipped study has any of them in the same space, the
    sentence is about the algorithms of Sipper (2022) instead.
    """
    evidence = all_evidence()
    findings = [
        finding for _, finding in evidence if spaces.get(finding.algorithm) == finding.space
    ]
    if not findings:
        findings = [finding for study, finding in evidence if study.name == PAPER]
    findings = [finding for finding in findings if finding.task == task]
    findings.sort(key=lambda finding: -finding.gain.value)
    first, *others = grouped_clauses(map(_named_verdict, findings), "past", _MAX_NAMED_ALGORITHMS)
    clauses = [first, *(clause.removeprefix("tuning ") for clause in others)]
    return f"{_evidence_phrase(findings[0])}, {'; '.join(clauses)}."


def what_tuning_gained(algorithm: str, space: DeclaredSpace) -> str:
    """Return a sentence on what tuning gained for the algorithm in the shipped studies.

    The string is empty if no shipped study tuned the algorithm in this search space.
    """
    for _, finding in all_evidence():
        if (finding.algorithm, finding.space) == (algorithm, space):
            return (
                f"{_evidence_phrase(finding)}, tuning it gained {finding.gain.as_gain()} in "
                f"{in_sentence(finding.metric)}."
            )
    return ""


def _evidence_phrase(finding: AlgorithmFinding) -> str:
    return f"In the shipped evidence on {finding.gain.families} unrelated datasets"


def _named_verdict(finding: AlgorithmFinding) -> NamedVerdict:
    """Return the verdict under the algorithm's name, with its gain if the verdict is to tune."""
    gain = f" ({signed(finding.gain.value)})" if finding.verdict == Verdict.TUNE else ""
    return NamedVerdict(f"{finding.algorithm}{gain}", finding.verdict, finding.chance)


def _verdict_sentences(finding: AlgorithmFinding) -> str:
    advice = verdict_advice(finding.verdict, finding.gain.value, MIN_GAIN)
    chance = chance_of_useful_gain(finding.chance, finding.metric, MIN_GAIN, on_average=True)
    return f"{advice}: {verdict_clause(finding.verdict, finding.chance)}. {chance}"


def _learned_default_sentences(params: Params, gain: MeanGain) -> str:
    result = (
        f"A learned default gained {gain.as_gain()} with no search, on families that were held "
        "out from learning it."
    )
    if gain.value <= 0:
        return f"{result} Prefer the library's default to it."
    settings = ", ".join(f"{name}={setting(value)}" for name, value in params.items())
    return f"{result} Learned on all datasets, it is: {settings}."


def _tunability_sentence(finding: AlgorithmFinding) -> str:
    if not finding.tunability:
        return "The trials are too noisy to say which parameters matter."
    ordered = sorted(finding.tunability.items(), key=lambda item: -item[1])
    parameters = [f"{name} ({signed(gain)})" for name, gain in ordered if gain >= _MIN_TUNABILITY]
    if not parameters:
        return "Beyond the learned default, tuning any one parameter is predicted to gain nothing."
    return (
        "These parameters are predicted to gain most on validation if tuned alone: "
        f"{listed(parameters[:3])}."
    )


def _family_count(gain: MeanGain) -> str:
    return counted(gain.families, "family", "families")


def _row_range(size: GainBySize) -> str:
    return f"{size.fewest_rows:,} to {size.most_rows:,} rows"
