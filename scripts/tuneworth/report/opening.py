"""The page's opening: the instructions, as many of their reasons as fit, and what to mind."""

import textwrap
from dataclasses import dataclass, replace

from tuneworth.core.wording import listed
from tuneworth.report.section import FAILURES, LIMITS, Instruction, Section

_WORDS = 120  # for a run on one dataset
_WORDS_FOR_EACH_FURTHER_DATASET = 35
_MOST_WORDS = 240


@dataclass(frozen=True)
class Opening:
    instructions: list[Instruction]
    warnings: list[str]  # about the data, since they can void an instruction
    alerts: str

    @property
    def sentences(self) -> list[str]:
        said = [line for one in self.instructions for line in (one.text, *one.reasons)]
        return [*said, *self.warnings]

    def as_text(self) -> str:
        parts = [as_list(one.heading, [one.text, *one.reasons]) for one in self.instructions]
        closing = [_wrap(text) for text in (*self.warnings, self.alerts) if text]
        return "\n\n".join([*parts, *closing]) + "\n"


def open_with(sections: list[Section], warnings: list[str], datasets: int) -> Opening:
    """Of two instructions with one heading the first stands, so that a dataset gets only one."""
    by_heading: dict[str, Instruction] = {}
    for instruction in (one for section in sections for one in section.instructions):
        by_heading.setdefault(instruction.heading, instruction)
    whole = list(by_heading.values())
    words = min(_WORDS + _WORDS_FOR_EACH_FURTHER_DATASET * (datasets - 1), _MOST_WORDS)
    opening = Opening([replace(one, reasons=[]) for one in whole], [], _alerts(sections))
    opening = _with_reasons(opening, whole, 1, words)
    for warning in warnings:
        opening = _if_it_fits(
            opening, replace(opening, warnings=[*opening.warnings, warning]), words
        )
    for count in range(2, 1 + max((len(one.reasons) for one in whole), default=0)):
        opening = _with_reasons(opening, whole, count, words)
    return opening


def _with_reasons(opening: Opening, whole: list[Instruction], count: int, words: int) -> Opening:
    """Each instruction in turn gets its first reasons, so that none takes all the room."""
    for position, instruction in enumerate(whole):
        longer = list(opening.instructions)
        longer[position] = replace(instruction, reasons=instruction.reasons[:count])
        opening = _if_it_fits(opening, replace(opening, instructions=longer), words)
    return opening


def _if_it_fits(opening: Opening, longer: Opening, words: int) -> Opening:
    return longer if len(longer.as_text().split()) <= words else opening


def _alerts(sections: list[Section]) -> str:
    alerts = dict.fromkeys(alert for section in sections for alert in section.alerts)
    titles = [
        f"“{one.title}”" for one in sections if one.title in (FAILURES, LIMITS) and one.alerts
    ]
    return f"Mind that {listed(alerts, len(alerts))}: see {listed(titles)}." if alerts else ""


def as_list(heading: str, sentences: list[str]) -> str:
    return "\n".join([heading, *(_wrap(sentence, "  - ") for sentence in sentences)])


def _wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(text, 100, initial_indent=bullet, subsequent_indent=" " * len(bullet))
