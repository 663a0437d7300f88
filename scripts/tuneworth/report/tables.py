"""A table as three files: tidy CSV for programs, and Markdown and LaTeX laid out for readers."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tuneworth.report.latex import as_latex
from tuneworth.report.layout import Layout
from tuneworth.store.files import csv_rows, plain_text, slug, write_text

_MARKDOWN_SPECIAL = re.compile(r"([\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_]))")


def write_table(stem: Path, tidy: pd.DataFrame, *layouts: Layout) -> list[Path]:
    """Write `stem` with the suffix .csv and, if it has a layout, with .md and .tex."""
    write_csv(written := Path(f"{stem}.csv"), tidy)
    if not layouts:
        return [written]
    write_text(markdown := Path(f"{stem}.md"), "\n".join(map(_markdown, layouts)))
    labels = _labels(stem.name, layouts)
    write_text(latex := Path(f"{stem}.tex"), "\n".join(map(as_latex, layouts, labels)))
    return [written, markdown, latex]


def _labels(name: str, layouts: Sequence[Layout]) -> list[str]:
    """The table's name, and a part's task or dataset."""
    return [":".join(filter(None, [name, one.part and slug(one.part)])) for one in layouts]


def write_csv(path: Path, tidy: pd.DataFrame) -> None:
    """A missing or infinite number leaves its cell empty."""
    cells = tidy.astype(object)
    cells = cells.where(cells.notna() & ~cells.isin([math.inf, -math.inf]), None)
    with csv_rows(path, columns := list(tidy.columns)) as write_row:
        for row in cells.to_numpy().tolist():
            write_row(dict(zip(columns, row, strict=True)))


def read_csv(path: Path, text: Sequence[str], skip: Sequence[str] = ()) -> pd.DataFrame:
    """A tidy file. The `text` columns stay text, even where a name is `NA` or `007`."""
    columns = pd.read_csv(path, nrows=0).columns.drop(list(skip), errors="ignore")
    frame = pd.read_csv(
        path,
        usecols=columns,
        dtype={column: str if column in text else float for column in columns},
        keep_default_na=False,
        na_values={column: [""] for column in columns if column not in text},
    )
    for column in columns.intersection(text):
        frame[column] = frame[column].map(plain_text).astype(str)
    return frame


def _markdown(layout: Layout) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\1", " ".join(text.split()))

    rule = ["---:" if numeric else "---" for numeric in layout.numeric]
    lines = [map(escape, layout.header), rule, *(map(escape, row) for row in layout.rows)]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join([f"### {escape(layout.title)}", grid, *map(escape, layout.notes)]) + "\n"
