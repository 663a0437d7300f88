"""This module writes a table as CSV for programs, and as Markdown and LaTeX for readers."""

import csv
import io
import math
import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from tuneworth.core.wording import MISSING
from tuneworth.report.cell_order import NUMBER
from tuneworth.report.latex import as_latex
from tuneworth.report.layout import Layout
from tuneworth.store.files import csv_rows, plain_text, slug, spreadsheet_text, write_text

_MARKDOWN_SPECIAL = re.compile(r"([\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_]))")


def write_table(stem: Path, frame: pd.DataFrame, *parts: Layout) -> list[Path]:
    """Write `frame` to `<stem>.csv`, and any formatted parts to `<stem>.md` and `<stem>.tex`.

    Return the paths of the files that were written.
    """
    csv_path = Path(f"{stem}.csv")
    write_csv(csv_path, frame)
    if not parts:
        return [csv_path]
    markdown_path = Path(f"{stem}.md")
    write_text(markdown_path, "\n".join(_as_markdown(part) for part in parts))
    latex_path = Path(f"{stem}.tex")
    latex = [as_latex(part, _latex_label(stem.name, part)) for part in parts]
    write_text(latex_path, "\n".join(latex))
    return [csv_path, markdown_path, latex_path]


def _latex_label(name: str, table: Layout) -> str:
    """Return the table's name, followed by the task or dataset if this is one part of several."""
    return f"{name}:{slug(table.part)}" if table.part else name


def write_csv(path: Path, frame: pd.DataFrame) -> None:
    """Write a DataFrame as CSV, with an empty cell for each missing or infinite value."""
    cells = frame.astype(object)
    cells = cells.where(cells.notna() & ~cells.isin([math.inf, -math.inf]), None)
    columns = list(frame.columns)
    with csv_rows(path, columns) as write_row:
        for row in cells.to_numpy().tolist():
            write_row(dict(zip(columns, row, strict=True)))


def layout_as_csv(table: Layout) -> str:
    """Return a formatted table as CSV text, for a table that has no DataFrame behind it."""
    numeric = table.numeric
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(spreadsheet_text, table.header))
    writer.writerows(map(_csv_cell, row, numeric) for row in table.rows)
    return text.getvalue()


def _csv_cell(cell: str, is_numeric: bool) -> str:
    """Return a cell as a spreadsheet should read it: a number, nothing, or text that cannot run."""
    if cell == MISSING:
        return ""
    is_number = is_numeric and NUMBER.fullmatch(cell)
    return cell.replace("−", "-").replace(",", "") if is_number else spreadsheet_text(cell)


def read_csv(path: Path, text: Sequence[str], skip: Sequence[str] = ()) -> pd.DataFrame:
    """Read a CSV file of results, without the columns named in `skip`.

    The columns named in `text` are read as strings, even where a value is `NA` or `007`. All other
    columns are read as floats.
    """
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


def _as_markdown(table: Layout) -> str:
    def escape(text: str) -> str:
        return _MARKDOWN_SPECIAL.sub(r"\\\1", " ".join(text.split()))

    separator = ["---:" if numeric else "---" for numeric in table.numeric]
    lines = [map(escape, table.header), separator, *(map(escape, row) for row in table.rows)]
    grid = "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
    return "\n\n".join([f"### {escape(table.title)}", grid, *map(escape, table.notes)]) + "\n"
