"""This module writes the report as one self-contained HTML file and two text files.

findings.txt holds the summary at the top of the page, and details.txt the findings of every
section.
"""

import base64
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2
from PIL import Image

from tuneworth.report.cell_order import value_ranks
from tuneworth.report.declarations import write_caption
from tuneworth.report.layout import Layout, split_at_breaks
from tuneworth.report.opening import ReportSummary, compose_opening, findings_as_text
from tuneworth.report.section import Block, Heading, Picture, Section, Table
from tuneworth.report.stamps import page_stamp
from tuneworth.report.tables import layout_as_csv
from tuneworth.store.files import write_text

TEMPLATES = Path(__file__).parent / "templates"
MAX_UNFOLDED_ROWS = 100  # A table with more rows is collapsed until the reader opens it.


def write_page(
    title: str,
    sections: list[Section],
    notices: list[str],
    n_datasets: int,
    output_dir: Path,
    page: Path,
) -> None:
    """Write the HTML report to `page`, with findings.txt and details.txt beside it.

    The sections' CSV and PNG files must already be in `output_dir`. `notices` are sentences about
    the data that the summary always shows.
    """
    sections = _merge_by_title(sections)
    opening = compose_opening(sections, notices, n_datasets)
    write_text(page.with_name("findings.txt"), opening.as_text())
    write_text(page.with_name("details.txt"), findings_as_text(sections) + "\n")
    write_text(page, render(title, sections, opening, output_dir))
    write_caption(output_dir, page, "The whole report as one page, which opens with its answers.")
    page_stamp(output_dir, page).write()


def _merge_by_title(parts: list[Section]) -> list[Section]:
    """Merge the sections that share a title. A merged section takes the place of its last part."""
    merged: dict[str, Section] = {}
    for part in parts:
        earlier = merged.pop(part.title, Section(part.title))
        merged[part.title] = Section(
            part.title,
            earlier.findings + part.findings,
            earlier.blocks
            + [block for block in part.blocks if not _is_repeated_paragraph(block, earlier)],
            earlier.instructions + part.instructions,
            earlier.alerts + part.alerts,
        )
    return list(merged.values())


def _is_repeated_paragraph(block: Block, section: Section) -> bool:
    """Return whether the block is a paragraph that the section already contains."""
    return isinstance(block, str) and block in section.blocks


def _findings_to_show(section: Section, opening: ReportSummary) -> list[str]:
    """Return a section's findings, without those that the summary already states.

    A section to which the summary refers for its alerts keeps all its findings.
    """
    in_summary = [] if section.title in opening.alert_sections else opening.sentences
    return [finding for finding in section.findings if finding not in in_summary]


def render(title: str, sections: list[Section], opening: ReportSummary, output_dir: Path) -> str:
    """Return the report as HTML, with its style, script, figures and CSV files embedded."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["split_at_breaks"] = split_at_breaks
    opening_figure = _opening_figure(sections)
    shown_sections = []
    for number, section in enumerate(sections, 1):
        findings = _findings_to_show(section, opening)
        blocks: list[dict[str, Any]] = []
        for block in section.blocks:
            if block is not opening_figure:
                blocks += _template_blocks(block, output_dir)
        if findings or blocks:
            shown_sections.append(
                {
                    "id": f"part-{number}",
                    "title": section.title,
                    "findings": findings,
                    "blocks": blocks,
                }
            )
    return environment.get_template("report.html").render(
        title=title,
        sections=shown_sections,
        opening=opening,
        picture=next(_template_blocks(opening_figure, output_dir)) if opening_figure else None,
        files=_csv_files(sections, output_dir),
    )


def _opening_figure(sections: list[Section]) -> Picture | None:
    """Return the first figure that asks to be shown beside the summary, if there is one."""
    blocks = (block for section in sections for block in section.blocks)
    return next((block for block in blocks if isinstance(block, Picture) and block.opens), None)


def _csv_files(sections: list[Section], output_dir: Path) -> dict[str, str]:
    """Return the text of every table's CSV file, by its path.

    The page embeds these, so that its download links work when it is copied without its folder.
    """
    blocks = (block for section in sections for block in section.blocks)
    files = [block.file for block in blocks if isinstance(block, Table) and block.layouts]
    return {file: (output_dir / file).read_bytes().decode() for file in files}


def _template_blocks(block: Block, output_dir: Path) -> Iterator[dict[str, Any]]:
    """Yield the variables with which the template shows a block.

    A table in several parts yields one dictionary for each part.
    """
    if isinstance(block, str):
        yield {"kind": "paragraph", "text": block}
    elif isinstance(block, Table):
        for layout in block.layouts:
            yield _template_table(layout, block.folded, block.file if layout.in_csv else "")
    elif isinstance(block, Layout):
        yield _template_table(block, folded=False, file="")
    elif isinstance(block, Picture):
        yield {
            "kind": "picture",
            **vars(block),
            **_embed_image(output_dir / f"figures/{block.name}.png"),
        }
    elif isinstance(block, Heading):
        yield {"kind": "heading", **vars(block)}
    else:
        yield {"kind": "listing", **vars(block)}


def _template_table(layout: Layout, folded: bool, file: str) -> dict[str, Any]:
    """Return the template's variables for a table, including the CSS class of each column.

    `file` is the path of the table's CSV file, and is empty if it has none.
    """
    columns = list(zip(layout.header, *layout.rows, strict=True))
    styles = []
    for is_numeric, column in zip(layout.numeric, columns, strict=True):
        if is_numeric:
            styles.append("number")
        elif max(map(len, column)) > 45:
            styles.append("prose")
        else:
            styles.append("")
    return {
        "kind": "table",
        "layout": layout,
        "styles": styles,
        "ranks": list(zip(*(value_ranks(column[1:]) for column in columns), strict=True)),
        "folded": folded or len(layout.rows) > MAX_UNFOLDED_ROWS,
        "download": _download_link(layout, file),
    }


def _download_link(layout: Layout, file: str) -> dict[str, str]:
    """Return the link to a table's CSV file. A table without a file has its CSV in the link."""
    if file:
        return {"address": file, "name": Path(file).name, "text": file}
    name = "_".join(re.findall(r"\w+", layout.title.lower().replace("'", "")))[:80]
    address = f"data:text/csv;charset=utf-8,{quote(layout_as_csv(layout))}"
    return {"address": address, "name": f"{name}.csv", "text": "download as CSV"}


def _embed_image(path: Path) -> dict[str, Any]:
    """Return an image as a data URL, with the width and height at which it is shown.

    The image is converted to lossless WebP, which is much smaller than the PNG file.
    """
    buffer = io.BytesIO()
    with Image.open(path) as image:
        image.convert("RGB").save(buffer, "WEBP", lossless=True, quality=20, method=2)
        size = {"width": round(image.width * 0.8), "height": round(image.height * 0.8)}
    return {
        "source": f"data:image/webp;base64,{base64.b64encode(buffer.getvalue()).decode()}",
        **size,
    }
