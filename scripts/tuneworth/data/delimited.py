"""CSV and TSV, plain or gzipped, as columns of text."""

import codecs
import csv
import gzip
import io
import itertools
from collections import Counter
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from tuneworth.core.errors import UserError
from tuneworth.data.layout import Rows, Table, column_names, find_header, head_rows, names_target
from tuneworth.data.limits import refuse_above_limit, refuse_large_table
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Reading

SEPARATORS = ",;\t|"
# Single-byte encodings cannot be told apart reliably, so any other needs `encoding`.
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_HEAD_CHARACTERS = 1 << 23
_BLOCK_BYTES = 1 << 25


def read_delimited(path: Path, options: DatasetOptions) -> Table:
    text, encoding = _decode(_read_bytes(path), options)
    separator, head = _find_separator(text[:_HEAD_CHARACTERS], options)
    header = find_header(head, options)
    names = column_names(head[header])
    if len(names) == 1:
        raise UserError(
            f"the header is a single column, {names[0][:60]!r}. If commas, semicolons, tabs or "
            "bars do not separate the columns, set `separator`."
        )
    refuse_large_table(text.count("\n"), len(names))
    content = text.encode() + b"\n" * (not text.endswith("\n"))
    del text  # a large file is held once, not twice, while it is parsed
    table = _parse(content, separator, names, header + 1)
    table.reading = Reading(encoding=encoding, separator=separator, header_row=header + 1)
    return table


def _read_bytes(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    content = io.BytesIO()
    with gzip.open(path) as file:
        while block := file.read(_BLOCK_BYTES):
            content.write(block)
            refuse_above_limit(content.tell(), "bytes", "the unpacked file")
    return content.getvalue()


def _decode(content: bytes, options: DatasetOptions) -> tuple[str, str]:
    encodings = [_codec(options.encoding)] if options.encoding else ENCODINGS
    match = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=10).best()
    if match is None or "\0" in str(match):
        raise UserError(
            f"the file is not text in {' or '.join(encodings)}, or it holds a NUL byte. Set "
            "`encoding`, or end the name of such a file with .xlsx, .parquet or .gz."
        )
    return str(match), match.encoding


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError as error:
        raise UserError(f"unknown `encoding` {name!r}. Use a name such as cp1250.") from error


def _find_separator(start: str, options: DatasetOptions) -> tuple[str, Rows]:
    """The separator that reveals the target, or else the one that gives the most even rows."""
    csv.field_size_limit(_HEAD_CHARACTERS)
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
    return best, heads[best]


def _parse(content: bytes, separator: str, names: list[str], header_row: int) -> Table:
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
    frame = frame.loc[header_row + 1 :]
    _refuse_open_quote(frame, separator)
    return _with_uneven_rows(frame, uneven, separator)


def _refuse_open_quote(frame: pd.DataFrame, separator: str) -> None:
    """A quote that opens in the last column swallows the rows below and leaves the rest even."""
    if len(frame) and separator in (cell := frame.iloc[-1, -1]) and cell.endswith("\n"):
        raise UserError(f'row {frame.index[-1]} opens a quote (") that never closes. Remove it.')


def _with_uneven_rows(frame: pd.DataFrame, uneven: dict[int, list[str]], separator: str) -> Table:
    """Add the rows that differ from the header only by empty cells at their end."""
    width, mended, short, remarks = frame.shape[1], {}, [], []
    for number, cells in uneven.items():
        filled = [position for position, cell in enumerate(cells) if cell.strip()]
        if not filled:
            continue
        if filled[-1] >= width or "\n" in cells[-1]:
            raise UserError(
                f"row {number} has {len(cells)} cells, but the header has {width}. Look there for "
                f'an unquoted {separator!r} or a stray ", or set `separator` or `header_row`.'
            )
        if len(cells) == 1:
            remarks.append(number)
            continue
        mended[number] = (cells + [""] * width)[:width]
        short += [number] * (len(cells) < width)
    if mended:
        added = pd.DataFrame.from_dict(mended, "index", "str", frame.columns)
        frame = pd.concat([frame, added]).sort_index()
    warnings = [
        f"{len(rows)} row(s), first row {rows[0]}, {what}."
        for rows, what in (
            (short, "have fewer cells than the header. The last cells count as missing"),
            (remarks, "hold a single cell and are left out"),
        )
        if rows
    ]
    return Table(frame, warnings=warnings)
