"""report.html: one page that needs no other file, and findings.txt, its opening as plain text."""

import base64
import io
import itertools
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from tuneworth.report.layout import Layout
from tuneworth.report.section import Block, Picture, Section, Table
from tuneworth.store.files import write_text

TEMPLATES = Path(__file__).parent / "templates"
LONG = 100  # rows; a longer table starts folded


def write_page(parts: list[Section], caveats: list[str], out: Path, page: Path) -> None:
    sections = []
    for title, neighbours in itertools.groupby(parts, lambda part: part.title):
        joined = list(neighbours)
        findings = [finding for part in joined for finding in part.findings]
        sections.append(Section(title, findings, [one for part in joined for one in part.blocks]))
    write_text(page.with_name("findings.txt"), _plain_findings(sections, caveats))
    write_text(page, render(sections, caveats, out))


def render(sections: list[Section], caveats: list[str], out: Path) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    parts = []
    for number, section in enumerate(sections, 1):
        blocks = [part for block in section.blocks for part in _resolve(block, out)]
        parts.append(
            {
                "id": f"part-{number}",
                "title": section.title,
                "findings": section.findings,
                "opening": [block for block in blocks if block.get("opens")],
                "blocks": [block for block in blocks if not block.get("opens")],
            }
        )
    template = environment.get_template("report.html")
    return template.render(sections=parts, caveats=caveats, files=_csv_files(sections, out))


def _csv_files(sections: list[Section], out: Path) -> dict[str, str]:
    """The page carries them, so that its links also work in a copy of the page alone."""
    files = [one.file for section in sections for one in section.blocks if isinstance(one, Table)]
    return {file: (out / file).read_bytes().decode() for file in files}


def _resolve(block: Block, out: Path) -> Iterator[dict[str, Any]]:
    """A block as the template takes it."""
    if isinstance(block, str):
        yield {"kind": "paragraph", "text": block}
    elif isinstance(block, Table):
        for layout in block.layouts:
            yield _table(layout, block.folded, block.file)
    elif isinstance(block, Layout):
        yield _table(block, False, "")
    elif isinstance(block, Picture):
        yield {"kind": "picture", **vars(block), **_embed(out / f"figures/{block.name}.png")}
    else:
        yield {"kind": type(block).__name__.lower(), **vars(block)}


def _table(layout: Layout, folded: bool, file: str) -> dict[str, Any]:
    widest = [max(map(len, column)) for column in zip(layout.header, *layout.rows, strict=True)]
    styles = [
        "number" if numeric else "prose" if width > 45 else ""
        for numeric, width in zip(layout.numeric, widest, strict=True)
    ]
    folded = folded or len(layout.rows) > LONG
    return {"kind": "table", "layout": layout, "styles": styles, "folded": folded, "file": file}


def _embed(path: Path) -> dict[str, Any]:
    """A picture as a data address. Lossless WebP is much smaller than the PNG."""
    buffer = io.BytesIO()
    with Image.open(path) as image:
        image.convert("RGB").save(buffer, "WEBP", lossless=True, quality=20, method=2)
        size = {"width": round(image.width * 0.8), "height": round(image.height * 0.8)}
    return {
        "source": f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}",
        **size,
    }


def _plain_findings(sections: list[Section], caveats: list[str]) -> str:
    def wrap(text: str, bullet: str = "") -> str:
        return textwrap.fill(text, 100, initial_indent=bullet, subsequent_indent=" " * len(bullet))

    answers = [
        "\n".join([section.title, *(wrap(finding, "  - ") for finding in section.findings)])
        for section in sections
        if section.findings
    ]
    return "\n\n".join([*map(wrap, caveats), *answers]) + "\n"
