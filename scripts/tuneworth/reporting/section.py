"""What a part of the study contributes to the page. All text is plain, and the page escapes it."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Table:
    name: str  # under tables/, without a suffix; the page shows the layout in its .md file
    folded: bool = False  # closed until the reader opens it


@dataclass(frozen=True)
class Picture:
    name: str  # under figures/, without a suffix
    caption: str
    folded: bool = False


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Code:
    title: str
    text: str


Block = str | Heading | Table | Picture | Code  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    title: str
    findings: list[str] = field(default_factory=list)  # sentences that open the page
    blocks: list[Block] = field(default_factory=list)  # the evidence, in order
