"""What a part of the study contributes to the page. All text is plain, and the page escapes it."""

from dataclasses import asdict, dataclass, field
from typing import Any

from tuneworth.reporting.tables import Layout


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


Block = str | Heading | Table | Layout | Picture | Code  # a string is a paragraph


@dataclass(frozen=True)
class Section:
    title: str
    findings: list[str] = field(default_factory=list)  # sentences that open the page
    blocks: list[Block] = field(default_factory=list)  # the evidence, in order


def as_json(section: Section) -> dict[str, Any]:
    blocks = [
        block if isinstance(block, str) else {"kind": type(block).__name__, **asdict(block)}
        for block in section.blocks
    ]
    return {"title": section.title, "findings": section.findings, "blocks": blocks}


def from_json(saved: dict[str, Any]) -> Section:
    kinds = {kind.__name__: kind for kind in (Heading, Table, Layout, Picture, Code)}

    def block(kind: str, **fields: Any) -> Any:
        return kinds[kind](**fields)

    blocks = [each if isinstance(each, str) else block(**each) for each in saved["blocks"]]
    return Section(saved["title"], saved["findings"], blocks)
