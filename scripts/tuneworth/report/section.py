"""These types describe what a study contributes to the report: sections and their content.

All text in them is plain text, which the page escapes.
"""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Annotated, Any

from pydantic import Field

from tuneworth.core.struct import Struct
from tuneworth.report.layout import Layout

# Every study adds to these two sections, which the page shows once.
FAILURES = "Failures"
LIMITS = "Limits"

# A field of this type is left out when a section is saved, because it has files of its own.
Unsaved = Annotated[Any, Field(default=None, exclude=True)]


@dataclass(frozen=True)
class Table:
    """A table of the report has a DataFrame for its CSV file, and formatted text for readers."""

    name: str  # This is the name of its files in tables/, without a suffix.
    tidy: Unsaved  # This DataFrame is written to the CSV file.
    layouts: list[Layout]  # These formatted parts are shown on the page, one after another.
    folded: bool = False  # If true, the table is collapsed until the reader opens it.
    shown: bool = True  # If false, the table is written to its files but left off the page.

    @property
    def file(self) -> str:
        """Return the path of the CSV file, relative to the output directory."""
        return f"tables/{self.name}.csv"


@dataclass(frozen=True)
class Picture:
    """A figure of the report has a caption, and is saved as PNG and PDF.

    `folded` and `shown` have the same meaning as for a table.
    """

    name: str  # This is the name of its files in figures/, without a suffix.
    figure: Unsaved  # This is a matplotlib Figure.
    caption: str
    _: KW_ONLY
    opens: bool = False  # The first figure with this set is shown beside the page's summary.
    folded: bool = False
    shown: bool = True


@dataclass(frozen=True)
class Heading:
    """A heading introduces the blocks that follow it within a section."""

    heading: str


@dataclass(frozen=True)
class Listing:
    """A listing is preformatted text, such as a config, which is collapsed under its title."""

    title: str
    text: str


Block = str | Heading | Table | Layout | Picture | Listing  # A string is a paragraph.


@dataclass(frozen=True)
class Instruction:
    """An instruction is a recommendation for the summary at the top of the report.

    `text` says what to do. The sentences in `answers` always follow it. Those in `reasons` support
    it, with the most important first, and are shown only as far as the summary has room.
    """

    heading: str
    text: str
    answers: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)

    @property
    def sentences(self) -> list[str]:
        return [self.text, *self.answers, *self.reasons]


def for_dataset(name: str) -> str:
    """Return the heading of the instruction that recommends a model for a dataset."""
    return f"What to use for {name}"


@dataclass(frozen=True)
class Section:
    """A section is a titled part of the report. Sections that share a title are merged.

    The sentences in `findings` open the section, and `blocks` follow in order. `instructions` and
    `alerts` go to the summary at the top of the report. Each alert is a short clause, which the
    summary turns into a sentence.
    """

    title: str
    findings: list[str] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)
    instructions: list[Instruction] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)

    def with_heading(self, heading: str) -> "Section":
        """Return a copy of the section with a subheading before its blocks."""
        return replace(self, blocks=[Heading(heading), *self.blocks])


class SavedSections(Struct):
    """This record holds the sections that one rule has built, with their positions."""

    by_position: list[tuple[int, Section]]
