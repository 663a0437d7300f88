"""This module reads CSV, TSV and space-aligned files as columns of text."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tuneworth.core.errors import UserError
from tuneworth.data.limits import refuse_large_table
from tuneworth.data.reading.decoding import read_text
from tuneworth.data.reading.header import (
    HeaderRow,
    Rows,
    count_head_rows,
    find_header,
    mentions_target,
)
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import FileLayout

SEPARATORS = ",;\t|"
ALIGNED = "spaces"  # If no separator is found, any run of spaces separates the cells.
_PADDING = re.compile(r"\S  +\S")
# Arrow reads an empty line as a row of empty cells, such as ",,". This character tells them apart.
_EMPTY_LINE = "\0"
_HEAD_CHARACTERS = 1 << 23
_BLOCK_BYTES = 1 << 25
_BYTES_PER_CELL = 8
# Each block takes time for each column, so a wide table needs large blocks.
_BYTES_PER_COLUMN = 4096


def read_delimited(path: Path, options: DatasetOptions) -> RawTable:
    """Read a whole delimited file."""
    table, *batches = delimited_batches(path, options, _BLOCK_BYTES, is_limited=True)
    if table.frame.shape[1] == 1:
        raise UserError(
            f"the header is a single column, {table.frame.columns[0][:60]!r}. If commas, "
            "semicolons, tabs, bars or spaces do not separate the columns, set `separator`."
        )
    table.frame = pd.concat([batch.frame for batch in batches or [table]])
    table.warnings += [warning for batch in batches for warning in batch.warnings]
    table.rows_left_out += sum((batch.rows_left_out for batch in batches), Counter())
    return table


def delimited_batches(
    path: Path, options: DatasetOptions, block_bytes: int, is_limited: bool = False
) -> Iterator[RawTable]:
    """Yield a file's rows in batches, after a first table that has only its layout and names.

    With `is_limited`, a file that exceeds the size limits is refused.
    """
    text, encoding = read_text(path, options)
    if "\0" in text:
        raise UserError(
            "the file is not text, since it holds a NUL byte. End the name of such a file with "
            ".xlsx, .parquet or .gz, or set `encoding`."
        )
    separator, head = _find_separator(text[:_HEAD_CHARACTERS], options)
    header = find_header(head, options)
    if is_limited:
        refuse_large_table(text.count("\n"), len(header.names))
    empty = pd.DataFrame(columns=header.names, dtype="str")
    yield header.table(empty, options, encoding=encoding, separator=separator)
    block_bytes = max(block_bytes, _BYTES_PER_COLUMN * len(header.names))
    if separator == ALIGNED:
        yield from _aligned_batches(text, header, block_bytes // _BYTES_PER_CELL)
        return
    if len(header.names) > 1 and any(ends in text for ends in ("\n\n", "\n\r", "\r\r")):
        text = re.sub(r"(\n|\r(?!\n))(?=[\r\n])", rf"\1{_EMPTY_LINE}", text)
    content = (text if text.endswith(("\n", "\r")) else text + "\n").encode()
    has_quotes, has_empty_lines = '"' in text, _EMPTY_LINE in text
    del text  # This keeps a large file in memory once, not twice, while it is parsed.
    for frame, uneven in _parse(content, separator, header, block_bytes):
        if has_quotes and has_empty_lines:  # A quoted cell may contain an empty line.
            frame = frame.apply(lambda cells: cells.str.replace(_EMPTY_LINE, ""))
        table = RawTable(frame, FileLayout(separator=separator))
        if has_quotes:
            _refuse_stray_quotes(frame, separator)
        _add_uneven_rows(table, uneven, separator)
        yield table


def _find_separator(start: str, options: DatasetOptions) -> tuple[str, Rows]:
    """Return the separator, and the first rows as it splits them.

    A separator that reveals the target's name wins, and then the one that gives the most rows of
    equal length.
    """
    csv.field_size_limit(_HEAD_CHARACTERS)
    heads = {}
    for separator in options.separator or SEPARATORS:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
        heads[separator] = list(itertools.islice(reader, count_head_rows(options)))

    def rank(separator: str) -> tuple[bool, int, int]:
        rows = heads[separator]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        return any(mentions_target(row, options) for row in rows), count, width

    best = max(heads, key=rank)
    finds_target, even_rows, _ = rank(best)
    rows = [row for row in heads[best] if row]
    if options.separator or (finds_target and best != "\t"):
        return best, heads[best]
    aligned = list(itertools.islice(_split_at_spaces(start), count_head_rows(options)))
    # Tabs may align some columns and runs of spaces the others.
    is_padded = 2 * sum(bool(_PADDING.search("\t".join(row))) for row in rows) > len(rows)
    is_even = len({len(row) for row in aligned if row}) == 1
    is_mixed = best == "\t" and is_padded and is_even
    if not is_mixed and (finds_target or 2 * even_rows > len(rows)):
        return best, heads[best]
    return ALIGNED, aligned


def _split_at_spaces(text: str) -> Iterator[list[str]]:
    tidy = (line.replace("\t", " ").strip() for line in io.StringIO(text, newline=None))
    return csv.reader(tidy, delimiter=" ", skipinitialspace=True)


def _aligned_batches(text: str, header: HeaderRow, batch_cells: int) -> Iterator[RawTable]:
    """Yield the rows of a file whose columns are aligned with spaces."""
    numbered = enumerate(_split_at_spaces(text), start=1)
    rows = ((number, cells) for number, cells in numbered if number > header.row and cells)
    width = len(header.names)
    while batch := dict(itertools.islice(rows, max(batch_cells // width, 1))):
        for number, cells in batch.items():
            if len(cells) != width:  # There is no way to tell which cell is missing.
                raise UserError(
                    f"row {number} has {len(cells)} cells between spaces, but the header has "
                    f"{width}. Fill in or quote its cells, or set `separator`."
                )
        yield RawTable(pd.DataFrame.from_dict(batch, "index", "str", header.names))


def _parse(
    content: bytes, separator: str, header: HeaderRow, block_bytes: int
) -> Iterator[tuple[pd.DataFrame, dict[int, list[str]]]]:
    """Yield each block's regular rows, and by row number those with too few or too many cells."""
    uneven: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number] = next(
            csv.reader([row.text.replace(_EMPTY_LINE, "")], delimiter=separator)
        )
        return "skip"

    blocks = pyarrow.csv.open_csv(
        pa.py_buffer(content),
        # Arrow reports row numbers only when it uses a single thread.
        pyarrow.csv.ReadOptions(
            column_names=header.names, use_threads=False, block_size=block_bytes
        ),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(header.names, pa.large_string())),
    )
    last_row = 0
    # Arrow may parse ahead of the block that it returns, so a last, empty block flushes the rest.
    for block in itertools.chain(blocks, [blocks.schema.empty_table()]):
        frame, skipped = block.to_pandas(), list(uneven)
        numbers = pd.RangeIndex(last_row + 1, last_row + len(frame) + len(skipped) + 2).difference(
            skipped
        )
        frame.index, last_row = numbers[: len(frame)], numbers[len(frame)] - 1
        uneven_in_block = {number: uneven.pop(number) for number in skipped if number <= last_row}
        if len(frame) or uneven_in_block:
            yield (
                frame.loc[header.row + 1 :],
                {
                    number: uneven_in_block[number]
                    for number in uneven_in_block
                    if number > header.row
                },
            )


def _refuse_stray_quotes(frame: pd.DataFrame, separator: str) -> None:
    """Raise a UserError if a stray quote has swallowed rows, which Arrow does not notice."""
    if len(frame) and separator in (cell := frame.iloc[-1, -1]) and cell.endswith("\n"):
        raise UserError(f'row {frame.index[-1]} opens a quote (") that never closes. Remove it.')
    for name in frame:
        cells = frame[name][frame[name].str.contains("\n", regex=False)]
        holds_rows = [
            cell.count(separator) >= cell.count("\n") * (frame.shape[1] - 1) for cell in cells
        ]
        if holds_rows and all(holds_rows):
            raise UserError(
                f'row {cells.index[0]} opens a quote (") in column {name!r} that takes in the next '
                f"{cells.iloc[0].count(chr(10))} row(s). Remove the quote, or else the line breaks."
            )


def _add_uneven_rows(table: RawTable, uneven: dict[int, list[str]], separator: str) -> None:
    """Add the rows that only lack cells or have extra empty ones, and drop single-cell remarks.

    Any other row of the wrong length raises a UserError.
    """
    frame = table.frame
    width, padded, short, remarks = frame.shape[1], {}, [], []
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
        padded[number] = (cells + [""] * width)[:width]
        short += [number] * (len(cells) < width)
    if padded:
        added = pd.DataFrame.from_dict(padded, "index", "str", frame.columns)
        table.frame = pd.concat([frame, added]).sort_index()
    table.warnings += [
        f"{len(rows)} row(s), first row {rows[0]}, {outcome}."
        for rows, outcome in (
            (short, "have fewer cells than the header. The last cells count as missing"),
            (remarks, "hold a single cell and are left out"),
        )
        if rows
    ]
