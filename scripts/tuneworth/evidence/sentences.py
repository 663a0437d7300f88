"""This module turns the shipped findings on single algorithms into sentences for the user."""

from collections.abc import Iterator, Mapping

from tuneworth.core.wording import counted, duration, listed, percent, signed
from tuneworth.evidence.gain_wording import (
    influence_sentences,
    sample_phrase,
    setup_phrase,
    spread_sentence,
    verdict_sentence,
)
from tuneworth.evidence.records import AlgorithmFinding, GainSummary, ParameterEstimates
from tuneworth.evidence.shipped import (
    MIN_GAIN,
    PAPER,
    estimates_for,
    gain_over_top_default,
    shipped_findings,
)
from tuneworth.report.terms import chance_of_useful_gain, in_sentence, setting
from tuneworth.search.settings import DeclaredDimension
from tuneworth.stats.table_sizes import HEADLINE_SIZE, SIZE_RANGES, SMALL, SizeRange
from tuneworth.stats.verdict import Verdict
from tuneworth.stats.verdict_wording import NamedVerdict, chance_sentence, grouped_clauses

_MIN_TUNABILITY = 0.001  # A parameter with a smaller predicted gain is not mentioned.
_MAX_NAMED_ALGORITHMS = 2  # A clause names at most this many algorithms.
DeclaredSpace = Mapping[str, DeclaredDimension]
OWN_METRICS = "each search's own metric (for an error, its relative reduction)"


def finding_heading(finding: AlgorithmFinding, size: SizeRange) -> str:
    """Return a heading that names the algorithm, the size of the tables, and the search."""
    heading = f"{finding.algorithm} on tables of {size.phrase}, with {setup_phrase(finding.setup)}"
    if finding.setup.default_trials > 1:
        heading += f", against the best of {finding.setup.default_trials} default models"
    return heading


def describe_finding(finding: AlgorithmFinding, size: SizeRange) -> Iterator[str]:
    """Yield the sentences that report a finding for one size of table, its verdict first."""
    summary = finding.on(size)
    if summary is None:
        yield "This study has no table of that size."
        return
    yield " ".join([verdict_sentence(summary, MIN_GAIN), *_chance_sentences(finding, summary)])
    metric = in_sentence(finding.metric) if finding.metric else OWN_METRICS
    gain = f"Tuning gained {summary.gain.as_gain()} in {metric}, on {sample_phrase(summary)}."
    if summary.gain.low is None:
        yield gain
        return
    yield " ".join([gain, *influence_sentences(summary)])
    yield (
        f"{spread_sentence(summary, MIN_GAIN)} The tuned model scored below the default on "
        f"{percent(summary.harm_rate)} of the splits."
    )
    yield from _rival_sentences(finding, size)
    if summary.missing:
        yield f"{counted(summary.missing, 'split')} gave no score, and could not be included."
    yield f"A search took a median of {duration(summary.seconds)} on one core."
    if size == HEADLINE_SIZE:
        yield from _size_sentences(finding)
    if estimates := estimates_for(finding):
        yield _tunability_sentence(estimates)
        yield _learned_default_sentences(estimates)


def where_tuning_paid(task: str, spaces: Mapping[str, DeclaredSpace], rows: float) -> str:
    """Return a sentence on which algorithms were worth tuning in the shipped studies.

    The report quotes it when a run is too small for verdicts of its own. `spaces` maps the run's
    algorithms to their search spaces, and `rows` is the size of its tables. If no shipped study has
    any of them in the same space, the sentence is about the algorithms of Sipper (2022) instead.
    """
    of_task = [finding for finding in shipped_findings().algorithms if finding.task == task]
    findings = [finding for finding in of_task if _is_in_space(finding, spaces)]
    findings = findings or [finding for finding in of_task if finding.study == PAPER]
    findings = [finding for finding in findings if finding.setup == findings[0].setup]
    size = _size_to_quote(rows)
    summaries = {
        finding.algorithm: summary for finding in findings if (summary := finding.on(size))
    }
    ordered = sorted(summaries, key=lambda name: -summaries[name].gain.value)
    verdicts = [_named_verdict(name, summaries[name]) for name in ordered]
    first, *others = grouped_clauses(verdicts, "past", _MAX_NAMED_ALGORITHMS)
    clauses = [first, *(clause.removeprefix("tuning ") for clause in others)]
    return f"{_evidence_phrase(findings[0], size)}, {'; '.join(clauses)}."


def what_tuning_gained(algorithm: str, space: DeclaredSpace, rows: float) -> str:
    """Return a sentence on what tuning gained for the algorithm on shipped tables of like size.

    The string is empty if no shipped study tuned the algorithm in this search space.
    """
    size = _size_to_quote(rows)
    for finding in shipped_findings().algorithms:
        summary = finding.on(size)
        if summary and finding.metric and _is_in_space(finding, {algorithm: space}):
            return (
                f"{_evidence_phrase(finding, size)}, tuning it gained {summary.gain.as_gain()} in "
                f"{in_sentence(finding.metric)}."
            )
    return ""


def _is_in_space(finding: AlgorithmFinding, spaces: Mapping[str, DeclaredSpace]) -> bool:
    return finding.algorithm in spaces and spaces[finding.algorithm] == finding.space


def _size_to_quote(rows: float) -> SizeRange:
    return SMALL if SMALL.holds(rows) else HEADLINE_SIZE


def _evidence_phrase(finding: AlgorithmFinding, size: SizeRange) -> str:
    setup = setup_phrase(finding.setup)
    return f"In the shipped evidence on tables of {size.phrase}, with {setup}"


def _named_verdict(algorithm: str, summary: GainSummary) -> NamedVerdict:
    """Return the verdict under the algorithm's name, with its gain if the verdict is to tune."""
    gain = f" ({signed(summary.gain.value)})" if summary.verdict == Verdict.TUNE else ""
    return NamedVerdict(f"{algorithm}{gain}", summary.verdict, summary.chance or 0)


def _chance_sentences(finding: AlgorithmFinding, summary: GainSummary) -> Iterator[str]:
    if summary.chance is None:
        return
    if finding.metric:
        yield chance_of_useful_gain(summary.chance, finding.metric, MIN_GAIN, on_average=True)
    else:
        yield chance_sentence(summary.chance, "tuning", f"gain {MIN_GAIN:g} or more on average")


def _rival_sentences(finding: AlgorithmFinding, size: SizeRange) -> Iterator[str]:
    """Yield a sentence that compares the tuned algorithm with the study's best default model."""
    rival, gain = gain_over_top_default(finding, size) or (finding.algorithm, 0)
    if rival != finding.algorithm:
        yield (
            f"Once tuned, it scored {signed(abs(gain)).removeprefix('+')} "
            f"{'below' if gain < 0 else 'above'} the study's best default model, {rival}."
        )


def _size_sentences(finding: AlgorithmFinding) -> Iterator[str]:
    """Yield a sentence on the gain in each size range."""
    for summary in filter(None, map(finding.on, SIZE_RANGES)):
        yield (
            f"With {summary.size.phrase}: {summary.gain.as_gain()}, on {sample_phrase(summary)}. "
            f"The verdict there is “{summary.verdict}”."
        )


def _learned_default_sentences(estimates: ParameterEstimates) -> str:
    """Report the learned default's gain, and give its values only if that is shown to be real."""
    gain = estimates.learned_gain
    result = (
        f"With no search, a learned default gained a mean of {gain.as_gain()} on held-out "
        "families, which include very small tables."
    )
    if gain.low is None or gain.low <= 0:
        return f"{result} That does not show it to beat the library's default."
    values = estimates.learned_default.items()
    settings = ", ".join(f"{name}={setting(value)}" for name, value in values)
    return f"{result} Learned on all datasets, it is: {settings}."


def _tunability_sentence(estimates: ParameterEstimates) -> str:
    if not estimates.tunability:
        return "The trials are too noisy to say which parameters matter."
    ordered = sorted(estimates.tunability.items(), key=lambda item: -item[1])
    parameters = [f"{name} ({signed(gain)})" for name, gain in ordered if gain >= _MIN_TUNABILITY]
    if not parameters:
        return "Beyond the learned default, tuning any one parameter is predicted to gain nothing."
    return (
        "These parameters are predicted to gain most on validation if tuned alone: "
        f"{listed(parameters[:3])}."
    )
