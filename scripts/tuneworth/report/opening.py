"""This module composes the summary at the top of the report.

The summary has the recommendations, as many of their supporting findings as fit within a word
limit, and the warnings.
"""

import textwrap
from dataclasses import dataclass, replace

from tuneworth.core.wording import listed, upper_first
from tuneworth.report.section import FAILURES, LIMITS, Instruction, Section

# The word limit grows with the number of datasets. Only supporting findings are cut to meet it.
_WORDS_FOR_ONE_DATASET = 150
_WORDS_FOR_EACH_FURTHER_DATASET = 45
_MAX_WORDS = 330


@dataclass(frozen=True)
class ReportSummary:
    """This summary opens the report, and is also the text of findings.txt."""

    instructions: list[Instruction]
    notices: list[str]  # These describe the data and its split, which can invalidate the advice.
    alerts: str  # This has a sentence for each failure and limit, and may be empty.
    alert_sections: list[str]  # These are the titles of the sections that explain the alerts.

    @property
    def sentences(self) -> list[str]:
        """Return the sentences of all instructions, followed by the notices."""
        sentences = []
        for instruction in self.instructions:
            sentences += instruction.sentences
        return sentences + self.notices

    def as_text(self) -> str:
        """Return the summary as plain text, wrapped at 100 columns."""
        paragraphs = [
            bullet_list(instruction.heading, instruction.sentences)
            for instruction in self.instructions
        ]
        paragraphs += [_wrap(notice) for notice in self.notices]
        if self.alerts:
            titles = listed(f"“{title}”" for title in self.alert_sections)
            paragraphs.append(_wrap(f"{self.alerts} See {titles}."))
        return "\n\n".join(paragraphs) + "\n"


def compose_opening(sections: list[Section], notices: list[str], datasets: int) -> ReportSummary:
    """Compose the summary of a report that covers this number of datasets.

    If two instructions have the same heading, only the first is kept, so that a dataset gets one
    recommendation.
    """
    by_heading: dict[str, Instruction] = {}
    for section in sections:
        for instruction in section.instructions:
            by_heading.setdefault(instruction.heading, instruction)
    complete = list(by_heading.values())
    word_limit = _WORDS_FOR_ONE_DATASET + _WORDS_FOR_EACH_FURTHER_DATASET * (datasets - 1)
    word_limit = min(word_limit, _MAX_WORDS)
    without_reasons = [replace(instruction, reasons=[]) for instruction in complete]
    opening = ReportSummary(without_reasons, notices, *_collect_alerts(sections))
    most_reasons = max((len(instruction.reasons) for instruction in complete), default=0)
    for n_reasons in range(1, most_reasons + 1):
        opening = _with_reasons(opening, complete, n_reasons, word_limit)
    return opening


def _with_reasons(
    opening: ReportSummary, complete: list[Instruction], n_reasons: int, word_limit: int
) -> ReportSummary:
    """Give each instruction in turn its first `n_reasons` reasons, if they fit the word limit.

    The caller raises `n_reasons` one at a time, so that no instruction takes all the room.
    """
    for position, instruction in enumerate(complete):
        instructions = list(opening.instructions)
        instructions[position] = replace(instruction, reasons=instruction.reasons[:n_reasons])
        longer = replace(opening, instructions=instructions)
        if len(longer.as_text().split()) <= word_limit:
            opening = longer
    return opening


def _collect_alerts(sections: list[Section]) -> tuple[str, list[str]]:
    """Return a sentence for each alert, and the titles of the sections that explain them."""
    alerts = dict.fromkeys(alert for section in sections for alert in section.alerts)
    if not alerts:
        return "", []
    titles = [
        section.title
        for section in sections
        if section.title in (FAILURES, LIMITS) and section.alerts
    ]
    return " ".join(f"{upper_first(alert)}." for alert in alerts), titles


def findings_as_text(sections: list[Section]) -> str:
    """Return every section's findings under its title, with those that share a title together."""
    by_title: dict[str, list[str]] = {}
    for section in sections:
        by_title.setdefault(section.title, []).extend(section.findings)
    return "\n\n".join(bullet_list(title, said) for title, said in by_title.items() if said)


def bullet_list(heading: str, sentences: list[str]) -> str:
    """Return a heading and a bullet point for each sentence, as plain text."""
    return "\n".join([_wrap(heading), *(_wrap(sentence, "  - ") for sentence in sentences)])


def _wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(text, 100, initial_indent=bullet, subsequent_indent=" " * len(bullet))
