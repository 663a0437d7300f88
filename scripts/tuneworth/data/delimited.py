"""CSV, TSV and columns aligned with spaces, as columns of text."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tuneworth.core.errors import UserError
from tuneworth.data.decoding import read_text
from tuneworth.data.layout import HeaderRow, Rows, Table, find_header, head_rows, names_target
from tuneworth.data.limits import refuse_large_table
from tuneworth.data.settings import DatasetOptions

SEPARATORS = ",;\t|"
ALIGNED = "spaces"  # any run of them, where no separator is found
HEAD_CHARACTERS = 1 << 23
_BLOCK_BYTES = 1 << 25


def read_delimited(path: Path, options: DatasetOptions) -> Table:
    text, encoding = read_text(path, options)
    separator, head = find_separator(text[:HEAD_CHARACTERS], options)
    header = find_header(head, options)
    if len(header.names) == 1:
        raise UserError(
            f"the header is a single column, {header.names[0][:60]!r}. If commas, semicolons, "
            "tabs, bars or spaces do not separate the columns, set `separator`."
        )
    refuse_large_table(text.count("\n"), len(header.names))
    table = header.table(pd.DataFrame(), options, encoding=encoding, separator=separator)
    if separator == ALIGNED:
        rows = split_at_spaces(io.StringIO(text, newline=None))
        table.frame = parse_aligned(enumerate(rows, start=1), header)
        return table
    content = text.encode() + b"\n" * (not text.endswith("\n"))
    del text  # a large file is held once, not twice, while it is parsed
    table.frame, uneven = _parse(content, separator, header.names, header.row)
    refuse_stray_quotes(table.frame, separator)
    add_uneven_rows(table, uneven, separator)
    return table


def find_separator(start: str, options: DatasetOptions) -> tuple[str, Rows]:
    """The separator that reveals the target, or else the one that gives the most even rows."""
    csv.field_size_limit(HEAD_CHARACTERS)
    heads = {}
    for separator in options.separator or SEPARATORS:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
        heads[separator] = list(itertools.islice(reader, head_rows(options)))

    def merit(separator: str) -> tuple[bool, int, int]:
        rows = heads[separator]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        return any(names_target(row, options) for row in rows), count, width

    best = max(heads, key=merit)
    names_it, even_rows, _ = merit(best)
    if options.separator or names_it or 2 * even_rows > sum(map(bool, heads[best])):
        return best, heads[best]
    rows = split_at_spaces(io.StringIO(start, newline=None))
    return ALIGNED, list(itertools.islice(rows, head_rows(options)))


def split_at_spaces(lines: Iterable[str]) -> Iterator[list[str]]:
    tidy = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(tidy, delimiter=" ", skipinitialspace=True)


def parse_aligned(numbered: Iterable[tuple[int, list[str]]], header: HeaderRow) -> pd.DataFrame:
    rows, width = {}, len(header.names)
    for number, cells in numbered:
        if number > header.row and cells:
            if len(cells) != width:  # nothing shows which cell is the missing one
                raise UserError(
                    f"row {number} has {len(cells)} cells between spaces, but the header has "
                    f"{width}. Fill in or quote its cells, or set `separator`."
                )
            rows[number] = cells
    return pd.DataFrame.from_dict(rows, "index", "str", header.names)


def _parse(
    content: bytes, separator: str, names: list[str], header_row: int
) -> tuple[pd.DataFrame, dict[int, list[str]]]:
    """The rows that have a cell for each name, and by their numbers the others."""
    uneven: dict[int, list[str]] = {}
    skipped: list[int] = []

    def set_aside(row: Any) -> str:
        if row.number > header_row:
            uneven[row.number] = next(csv.reader([row.text], delimiter=separator))
        skipped.append(row.number)
        return "skip"

    columns = pyarrow.csv.read_csv(
        pa.py_buffer(content),
        # Only a single thread numbers the rows.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK_BYTES),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
    )
    frame = columns.to_pandas()
    frame.index = pd.RangeIndex(1, len(frame) + len(skipped) + 1).difference(skipped)
    return frame.loc[header_row + 1 :], uneven


def refuse_stray_quotes(frame: pd.DataFrame, separator: str) -> None:
    """A stray quote swallows the rows up to the next one, and can leave all the others even."""
    if len(frame) and separator in (cell := frame.iloc[-1, -1]) and cell.endswith("\n"):
        raise UserError(f'row {frame.index[-1]} opens a quote (") that never closes. Remove it.')
    for name in frame:
        cells = frame[name][frame[name].str.contains("\n", regex=False)]
        held = [cell.count(separator) >= cell.count("\n") * (frame.shape[1] - 1) for cell in cells]
        if held and all(held):
            raise UserError(
                f'row {cells.index[0]} opens a quote (") in column {name!r} that takes in the next '
                f"{cells.iloc[0].count(chr(10))} row(s). Remove the quote, or else the line breaks."
            )


def add_uneven_rows(table: Table, uneven: dict[int, list[str]], separator: str) -> None:
    """Those that differ from the header only by empty cells at their end."""
    frame = table.frame
    width, mended, short, remarks = frame.shape[1], {}, [], []
    for number, cells in uneven.items():
        filled = [position for position, cell in enumerate(cells) if cell.strip()]
        if not filled:
            table.rows_left_out["blank"] += 1
            continue
        if filled[-1] >= width or "\n" in cells[-1]:
            raise UserError(
                f"row {number} has {len(cells)} cells, but the header has {width}. Look there for "
                f'an unquoted {separator!r} or a stray ", or set `separator` or `header_row`.'
            )
        if len(cells) == 1:
            remarks.append(number)
            table.rows_left_out["of a single cell"] += 1
            continue
        mended[number] = (cells + [""] * width)[:width]
        short += [number] * (len(cells) < width)
    if mended:
        added = pd.DataFrame.from_dict(mended, "index", "str", frame.columns)
        table.frame = pd.concat([frame, added]).sort_index()
    table.warnings += [
        f"{len(rows)} row(s), first row {rows[0]}, {what}."
        for rows, what in (
            (short, "have fewer cells than the header. The last cells count as missing"),
            (remarks, "hold a single cell and are left out"),
        )
        if rows
    ]
