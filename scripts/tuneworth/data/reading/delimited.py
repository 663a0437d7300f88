"""CSV, TSV and columns aligned with spaces, as columns of text."""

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
ALIGNED = "spaces"  # any run of them, where no separator is found
_PADDING = re.compile(r"\S  +\S")
# Arrow reads an empty line as a row of empty cells, such as ",,". This character tells them apart.
_EMPTY_LINE = "\0"
_HEAD_CHARACTERS = 1 << 23
_BLOCK_BYTES = 1 << 25
_BYTES_PER_CELL = 8
_BYTES_PER_COLUMN = 4096  # each block costs time for each column, so a wide table needs large ones


def read_delimited(path: Path, options: DatasetOptions) -> RawTable:
    table, *others = delimited_batches(path, options, _BLOCK_BYTES, is_limited=True)
    if table.frame.shape[1] == 1:
        raise UserError(
            f"the header is a single column, {table.frame.columns[0][:60]!r}. If commas, "
            "semicolons, tabs, bars or spaces do not separate the columns, set `separator`."
        )
    table.frame = pd.concat([one.frame for one in others or [table]])
    table.warnings += [warning for one in others for warning in one.warnings]
    table.rows_left_out += sum((one.rows_left_out for one in others), Counter())
    return table


def delimited_batches(
    path: Path, options: DatasetOptions, block_bytes: int, is_limited: bool = False
) -> Iterator[RawTable]:
    """The first has no rows, and says how the file is laid out."""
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
    del text  # a large file is held once, not twice, while it is parsed
    for frame, uneven in _parse(content, separator, header, block_bytes):
        if has_quotes and has_empty_lines:  # within a cell
            frame = frame.apply(lambda cells: cells.str.replace(_EMPTY_LINE, ""))
        table = RawTable(frame, FileLayout(separator=separator))
        if has_quotes:
            _refuse_stray_quotes(frame, separator)
        _add_uneven_rows(table, uneven, separator)
        yield table


def _find_separator(start: str, options: DatasetOptions) -> tuple[str, Rows]:
    """The separator that reveals the target, or else the one that gives the most even rows."""
    csv.field_size_limit(_HEAD_CHARACTERS)
    heads = {}
    for separator in options.separator or SEPARATORS:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=separator)
        heads[separator] = list(itertools.islice(reader, count_head_rows(options)))

    def merit(separator: str) -> tuple[bool, int, int]:
        rows = heads[separator]
        widths = Counter(len(row) for row in rows if len(row) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        return any(mentions_target(row, options) for row in rows), count, width

    best = max(heads, key=merit)
    names_it, even_rows, _ = merit(best)
    rows = [row for row in heads[best] if row]
    if options.separator or (names_it and best != "\t"):
        return best, heads[best]
    aligned = list(itertools.islice(_split_at_spaces(start), count_head_rows(options)))
    # Tabs may align some columns and runs of spaces the others.
    is_padded = 2 * sum(bool(_PADDING.search("\t".join(row))) for row in rows) > len(rows)
    is_even = len({len(row) for row in aligned if row}) == 1
    is_mixed = best == "\t" and is_padded and is_even
    if not is_mixed and (names_it or 2 * even_rows > len(rows)):
        return best, heads[best]
    return ALIGNED, aligned


def _split_at_spaces(text: str) -> Iterator[list[str]]:
    tidy = (line.replace("\t", " ").strip() for line in io.StringIO(text, newline=None))
    return csv.reader(tidy, delimiter=" ", skipinitialspace=True)


def _aligned_batches(text: str, header: HeaderRow, batch_cells: int) -> Iterator[RawTable]:
    numbered = enumerate(_split_at_spaces(text), start=1)
    rows = ((number, cells) for number, cells in numbered if number > header.row and cells)
    width = len(header.names)
    while batch := dict(itertools.islice(rows, max(batch_cells // width, 1))):
        for number, cells in batch.items():
            if len(cells) != width:  # nothing shows which cell is the missing one
                raise UserError(
                    f"row {number} has {len(cells)} cells between spaces, but the header has "
                    f"{width}. Fill in or quote its cells, or set `separator`."
                )
        yield RawTable(pd.DataFrame.from_dict(batch, "index", "str", header.names))


def _parse(
    content: bytes, separator: str, header: HeaderRow, block_bytes: int
) -> Iterator[tuple[pd.DataFrame, dict[int, list[str]]]]:
    """Block by block, the rows that have a cell for each name, and by their numbers the others."""
    uneven: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        uneven[row.number] = next(
            csv.reader([row.text.replace(_EMPTY_LINE, "")], delimiter=separator)
        )
        return "skip"

    blocks = pyarrow.csv.open_csv(
        pa.py_buffer(content),
        # Only a single thread numbers the rows.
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
    done = 0
    # Arrow may have parsed further than the block that it gives, so a last, empty one is needed.
    for block in itertools.chain(blocks, [blocks.schema.empty_table()]):
        frame, skipped = block.to_pandas(), list(uneven)
        numbers = pd.RangeIndex(done + 1, done + len(frame) + len(skipped) + 2).difference(skipped)
        frame.index, done = numbers[: len(frame)], numbers[len(frame)] - 1
        own = {number: uneven.pop(number) for number in skipped if number <= done}
        if len(frame) or own:
            yield frame.loc[header.row + 1 :], {n: own[n] for n in own if n > header.row}


def _refuse_stray_quotes(frame: pd.DataFrame, separator: str) -> None:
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


def _add_uneven_rows(table: RawTable, uneven: dict[int, list[str]], separator: str) -> None:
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
