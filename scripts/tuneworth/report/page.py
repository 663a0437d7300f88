"""report.html, which needs no other file. findings.txt has its opening, and details.txt the
findings of its sections."""

import base64
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from tuneworth.report.declarations import write_caption
from tuneworth.report.layout import Layout, pieces
from tuneworth.report.opening import Opening, as_list, open_with
from tuneworth.report.section import Block, Picture, Section, Table
from tuneworth.report.stamps import page_stamp
from tuneworth.store.files import write_text

TEMPLATES = Path(__file__).parent / "templates"
LONG = 100  # rows; a longer table starts folded


def write_page(
    parts: list[Section], notices: list[str], datasets: int, out: Path, page: Path
) -> None:
    sections = _joined(parts)
    opening = open_with(sections, notices, datasets)
    details = [as_list(one.title, one.findings) for one in sections if one.findings]
    write_text(page.with_name("findings.txt"), opening.as_text())
    write_text(page.with_name("details.txt"), "\n\n".join(details) + "\n")
    write_text(page, render(sections, opening, out))
    write_caption(out, page, "The whole report as one page, which opens with its answers.")
    page_stamp(out, page).write()


def _joined(parts: list[Section]) -> list[Section]:
    """A section stands where the last of its parts does."""
    joined: dict[str, Section] = {}
    for part in parts:
        earlier = joined.pop(part.title, Section(part.title))
        joined[part.title] = Section(
            part.title,
            earlier.findings + part.findings,
            earlier.blocks + [one for one in part.blocks if not _is_said(one, earlier)],
            earlier.instructions + part.instructions,
            earlier.alerts + part.alerts,
        )
    return list(joined.values())


def _is_said(block: Block, section: Section) -> bool:
    return isinstance(block, str) and block in section.blocks


def _findings(section: Section, opening: Opening) -> list[str]:
    """The opening sends readers to some sections for its alerts, so those repeat what it said."""
    said = [] if section.title in opening.see else opening.sentences
    return [one for one in section.findings if one not in said]


def render(sections: list[Section], opening: Opening, out: Path) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["pieces"] = pieces
    blocks = [block for section in sections for block in section.blocks]
    picture = next((one for one in blocks if isinstance(one, Picture) and one.opens), None)
    parts = [
        {
            "id": f"part-{number}",
            "title": section.title,
            "findings": _findings(section, opening),
            "blocks": [
                part for one in section.blocks if one is not picture for part in _resolve(one, out)
            ],
        }
        for number, section in enumerate(sections, 1)
    ]
    return environment.get_template("report.html").render(
        sections=[part for part in parts if part["findings"] or part["blocks"]],
        opening=opening,
        picture=picture and next(_resolve(picture, out)),
        files=_csv_files(sections, out),
    )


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
