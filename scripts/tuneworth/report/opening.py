"""The page's opening: the answers, as many lesser findings as fit, and what to mind."""

import textwrap
from dataclasses import dataclass, replace

from tuneworth.core.wording import listed
from tuneworth.report.section import FAILURES, LIMITS, Instruction, Section

_WORDS = 150  # for a run on one dataset. Only the lesser findings give way to it
_WORDS_FOR_EACH_FURTHER_DATASET = 45
_MOST_WORDS = 330


@dataclass(frozen=True)
class Opening:
    instructions: list[Instruction]
    notices: list[str]  # about the data and its split, since they can void an instruction
    alerts: str
    see: list[str]  # the titles of the sections that explain the alerts

    @property
    def sentences(self) -> list[str]:
        said = [line for one in self.instructions for line in one.sentences]
        return [*said, *self.notices]

    def as_text(self) -> str:
        parts = [as_list(one.heading, one.sentences) for one in self.instructions]
        titles = listed(f"“{title}”" for title in self.see)
        alerts = [f"{self.alerts}: see {titles}."] * bool(self.alerts)
        return "\n\n".join([*parts, *map(_wrap, [*self.notices, *alerts])]) + "\n"


def open_with(sections: list[Section], notices: list[str], datasets: int) -> Opening:
    """Of two instructions with one heading the first stands, so that a dataset gets only one."""
    by_heading: dict[str, Instruction] = {}
    for instruction in (one for section in sections for one in section.instructions):
        by_heading.setdefault(instruction.heading, instruction)
    whole = list(by_heading.values())
    words = min(_WORDS + _WORDS_FOR_EACH_FURTHER_DATASET * (datasets - 1), _MOST_WORDS)
    opening = Opening([replace(one, reasons=[]) for one in whole], notices, *_alerts(sections))
    for count in range(1, 1 + max((len(one.reasons) for one in whole), default=0)):
        opening = _with_reasons(opening, whole, count, words)
    return opening


def _with_reasons(opening: Opening, whole: list[Instruction], count: int, words: int) -> Opening:
    """Each instruction in turn gets its first reasons, so that none takes all the room."""
    for position, instruction in enumerate(whole):
        instructions = list(opening.instructions)
        instructions[position] = replace(instruction, reasons=instruction.reasons[:count])
        longer = replace(opening, instructions=instructions)
        opening = longer if len(longer.as_text().split()) <= words else opening
    return opening


def _alerts(sections: list[Section]) -> tuple[str, list[str]]:
    alerts = dict.fromkeys(alert for section in sections for alert in section.alerts)
    titles = [one.title for one in sections if one.title in (FAILURES, LIMITS) and one.alerts]
    return f"Mind that {listed(alerts, len(alerts))}" * bool(alerts), titles


def as_list(heading: str, sentences: list[str]) -> str:
    return "\n".join([heading, *(_wrap(sentence, "  - ") for sentence in sentences)])


def _wrap(text: str, bullet: str = "") -> str:
    return textwrap.fill(text, 100, initial_indent=bullet, subsequent_indent=" " * len(bullet))
