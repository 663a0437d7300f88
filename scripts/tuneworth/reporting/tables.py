"""A table as three files: tidy CSV for programs, and Markdown and LaTeX laid out for readers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from tuneworth.core.files import csv_rows, write_text

MISSING = "–"

_NUMERIC = re.compile(r"[<>+−-]? ?\d[\d,.]*(e[+-]?\d+)?($|[ %])")
_MARKDOWN_SPECIAL = re.compile(r"([\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_]))")
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"*": "{*}", "−": "$-$", "–": "--", "²": "$^2$", "±": r"$\pm$", "×": r"$\times$"}
    | {"≤": r"$\leq$", "≥": r"$\geq$"}
)


@dataclass(frozen=True)
class Layout:
    """A table as readers see it. Every string is plain text, and is escaped on the way out."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers and so is aligned to the right."""
        columns = [[row[index] for row in self.rows] for index in range(len(self.header))]
        filled = [[cell for cell in column if cell not in ("", MISSING)] for column in columns]
        return [bool(cells) and all(map(_NUMERIC.match, cells)) for cells in filled]


def number(value: Any, digits: int = 3, signed: bool = False) -> str:
    """A number for a cell or a sentence: a dash when it is missing, and never a negative zero."""
    if _is_missing(value):
        return MISSING
    if round(value, digits) == 0:
        return f"{0:.{digits}f}"
    form = ".1e" if abs(value) >= 1e6 and digits else f",.{digits}f"
    return format(value, f"{'+' if signed else ''}{form}").replace("-", "−")


def write_table(stem: Path, tidy: pd.DataFrame, *layouts: Layout) -> None:
    """Write `stem` with the suffixes .csv, .md and .tex. A table may be laid out in parts."""
    write_csv(Path(f"{stem}.csv"), tidy)
    write_text(Path(f"{stem}.md"), "\n".join(map(_markdown, layouts)))
    write_text(Path(f"{stem}.tex"), "\n".join(map(_latex, layouts)))


def write_csv(path: Path, tidy: pd.DataFrame) -> None:
    """A missing or infinite number leaves its cell empty."""
    with csv_rows(path, list(tidy.columns)) as write_row:
        for row in tidy.to_dict("records"):
            write_row({name: value for name, value in row.items() if not _is_missing(value)})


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
        frame[column] = frame[column].str.replace(r"^'(?=[=+\-@\t\r])", "", regex=True)
    return frame


def read_layouts(stem: Path) -> list[Layout]:
    """The layouts that `write_table` was given, from its Markdown file."""
    parts = re.split(r"^### ", Path(f"{stem}.md").read_text("utf-8"), flags=re.MULTILINE)
    return [_parse_markdown(part) for part in parts[1:]]


def _parse_markdown(part: str) -> Layout:
    title, grid, *notes = part.rstrip().split("\n\n")
    header, _, *rows = (
        [_unescape(cell) for cell in line[2:-2].split(" | ")] for line in grid.split("\n")
    )
    return Layout(_unescape(title), header, rows, list(map(_unescape, notes)))


def _is_missing(value: Any) -> bool:
    return value is None or value is pd.NA or (isinstance(value, Real) and not math.isfinite(value))


def _markdown(layout: Layout) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\1", " ".join(text.split()))

    rule = ["---:" if numeric else "---" for numeric in layout.numeric]
    lines = [map(escape, layout.header), rule, *(map(escape, row) for row in layout.rows)]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join([f"### {escape(layout.title)}", grid, *map(escape, layout.notes)]) + "\n"


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _latex(layout: Layout) -> str:
    def escape(text: str) -> str:
        return " ".join(text.split()).translate(_LATEX)

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(escape, cells)) + r" \\"

    def column(index: int, numeric: bool) -> str:
        widest = max((len(row[index]) for row in layout.rows), default=0)
        return "r" if numeric else "p{7cm}" if widest > 45 else "l"

    columns = "".join(column(index, numeric) for index, numeric in enumerate(layout.numeric))
    lines = [
        r"% Needs \usepackage{booktabs,longtable}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{escape(layout.title)}}} \\",
        r"\toprule",
        line(layout.header),
        r"\midrule",
        r"\endhead",
        *map(line, layout.rows),
        r"\bottomrule",
        r"\end{longtable}",
        *(rf"\par\noindent{{\footnotesize {escape(note)}\par}}" for note in layout.notes),
    ]
    return "\n".join(lines) + "\n"
