"""This module sets the shipped findings side by side, for the command, the report and the docs."""

from collections.abc import Iterator

from tuneworth.core.wording import MISSING, counted, duration, listed, percent, signed, upper_first
from tuneworth.evidence import shipped
from tuneworth.evidence.gain_wording import (
    BEST_MODEL_QUESTION,
    GAIN_MEANS,
    describe_best_models,
    setup_phrase,
)
from tuneworth.evidence.records import AlgorithmFinding, GainSummary, SearchSetup
from tuneworth.evidence.sentences import OWN_METRICS
from tuneworth.evidence.shipped import MIN_GAIN
from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Instruction, Section
from tuneworth.stats.table_sizes import HEADLINE_SIZE, SizeRange
from tuneworth.stats.verdict import Verdict
from tuneworth.stats.verdict_wording import as_percent

SUMMARY_HEADER = ["Verdict", "Gain (interval)", "Chance", "Mean", "Median", "Paid on"]
_OTHER_STUDIES = "Does that hold in other search spaces?"


def judged(finding: AlgorithmFinding, size: SizeRange) -> GainSummary | None:
    """Return the finding's summary for a size, if it has enough families for an interval."""
    summary = finding.on(size)
    return summary if summary and summary.gain.low is not None else None


def best_model_answers(task: str, size: SizeRange) -> Iterator[Instruction]:
    """Yield each study's answer on a task's best models, if it has enough families for one."""
    for finding in shipped.best_models_on(size, task):
        if finding.summary.gain.low is not None:
            datasets = counted(finding.summary.datasets, f"{task} dataset")
            text, *answers = describe_best_models(finding, MIN_GAIN)
            yield Instruction(
                f"{BEST_MODEL_QUESTION} on {datasets} of {size.phrase}?", text, answers
            )


def summary_cells(summary: GainSummary) -> list[str]:
    """Return the cells under SUMMARY_HEADER."""
    return [
        summary.verdict,
        summary.gain.as_gain(),
        MISSING if summary.chance is None else as_percent(summary.chance),
        signed(summary.mean),
        signed(summary.median),
        percent(summary.share_paid),
    ]


def verdict_tables(findings: list[AlgorithmFinding], size: SizeRange) -> Iterator[Layout]:
    """Yield a table for each task and way of tuning, with the best tuned model first."""
    groups: dict[tuple[str, SearchSetup], list[tuple[float, list[str]]]] = {}
    for finding in sorted(findings, key=lambda finding: finding.task):
        if summary := judged(finding, size):
            _, lead = shipped.gain_over_top_default(finding, size) or ("", None)
            cells = [finding.algorithm, *summary_cells(summary), str(summary.gain.families)]
            cells += [duration(summary.seconds), MISSING if lead is None else signed(lead)]
            order = float("inf") if lead is None else -lead
            groups.setdefault((finding.task, finding.setup), []).append((order, cells))
    header = ["Algorithm", *SUMMARY_HEADER, "Families", "A search", "Over best default"]
    for (task, setup), rows in groups.items():
        title = f"{upper_first(task)} on tables of {size.phrase}, with {setup_phrase(setup)}"
        yield Layout(title, header, [cells for _, cells in sorted(rows)])


def notes(findings: list[AlgorithmFinding], size: SizeRange) -> Iterator[str]:
    """Yield the sentences that explain `verdict_tables`."""
    yield (
        "The gain is over the algorithm's own defaults, in test accuracy or R², with a 95% "
        f"interval. In the narrow or wide spaces it is in {OWN_METRICS}. {GAIN_MEANS} "
        "The chance is the probability that the "
        f"true gain is {MIN_GAIN:g} or more, and “Paid on” is the share of datasets that gained "
        "that much. “Over best default” compares the tuned model with the algorithm that ranks "
        "best untuned in the same study. The times are rough, and from several machines."
    )
    if n_left_out := sum(judged(finding, size) is None for finding in findings):
        yield (
            f"The tables leave out {counted(n_left_out, 'result')} with too few datasets of this "
            "size for a verdict."
        )


def other_studies_section() -> Section:
    """Return the section that sets the other shipped studies beside that in Sipper's spaces."""
    findings = shipped.shipped_findings().algorithms
    others = [finding for finding in findings if finding.study != shipped.PAPER]
    answers = [
        f"{BEST_MODEL_QUESTION} in {finding.task}? "
        + " ".join(describe_best_models(finding, MIN_GAIN))
        for finding in shipped.shipped_findings().best_models
        if finding.summary.size == HEADLINE_SIZE and finding.setup.spaces != shipped.PAPER
    ]
    text, *further = _verdicts_by_setup(others)
    blocks: list[Block] = [
        " ".join(notes(others, HEADLINE_SIZE)),
        *verdict_tables(others, HEADLINE_SIZE),
    ]
    instruction = Instruction(_OTHER_STUDIES, text, further)
    return Section(_OTHER_STUDIES, answers, blocks, [instruction])


def _verdicts_by_setup(findings: list[AlgorithmFinding]) -> Iterator[str]:
    """Yield a sentence for each way of tuning, which names the algorithms of each verdict."""
    for setup in dict.fromkeys(finding.setup for finding in findings):
        names: dict[Verdict, list[str]] = {verdict: [] for verdict in Verdict}
        for finding in findings:
            if finding.setup == setup and (summary := judged(finding, HEADLINE_SIZE)):
                names[summary.verdict].append(finding.algorithm)
        clauses = [
            f"“{verdict}” for {listed(names[verdict])}" for verdict in names if names[verdict]
        ]
        if clauses:
            yield (
                f"With {setup_phrase(setup)}, on tables of {HEADLINE_SIZE.phrase}, the verdict is "
                f"{'; '.join(clauses)}."
            )
