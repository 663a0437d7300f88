"""What a study contributes to the page. All text is plain, and the page escapes it."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field

from tuneworth.core.struct import Struct
from tuneworth.report.layout import Layout

# Every study adds to these two sections, which the page shows once.
FAILURES, LIMITS = "Failures", "Limits"

Unsaved = Annotated[Any, Field(default=None, exclude=True)]  # it goes to files of its own


@dataclass(frozen=True)
class Table:
    name: str  # under tables/, without a suffix
    tidy: Unsaved  # a DataFrame, for the CSV file
    layouts: list[Layout]  # for readers, in one or more parts
    folded: bool = False  # closed until the reader opens it
    shown: bool = True  # a table with nothing to say is only written to its files

    @property
    def file(self) -> str:
        return f"tables/{self.name}.csv"


@dataclass(frozen=True)
class Picture:
    name: str  # under figures/, without a suffix
    figure: Unsaved  # a matplotlib Figure
    caption: str
    _: KW_ONLY
    opens: bool = False  # the first such picture of the page stands in its opening
    folded: bool = False
    shown: bool = True


@dataclass(frozen=True)
class Heading:
    heading: str


@dataclass(frozen=True)
class Listing:
    title: str
    text: str


Block = str | Heading | Table | Layout | Picture | Listing  # a string is a paragraph


@dataclass(frozen=True)
class Instruction:
    """For the page's opening."""

    heading: str
    text: str
    answers: list[str] = field(default_factory=list)  # always shown
    reasons: list[str] = field(default_factory=list)  # the weightiest first; not all may fit

    @property
    def sentences(self) -> list[str]:
        return [self.text, *self.answers, *self.reasons]


def for_dataset(name: str) -> str:
    """The heading of the instruction that says what to use for a dataset."""
    return f"What to use for {name}"


@dataclass(frozen=True)
class Section:
    """Those that share a title are joined."""

    title: str
    findings: list[str] = field(default_factory=list)  # sentences that open the section
    blocks: list[Block] = field(default_factory=list)  # the evidence, in order
    instructions: list[Instruction] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)  # the opening says “Mind that”, and then these

    def headed(self, heading: str) -> "Section":
        return replace(self, blocks=[Heading(heading), *self.blocks])


class SavedSections(Struct):
    by_position: list[tuple[int, Section]]
