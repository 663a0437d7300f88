"""A file as a series of small tables. Text and Parquet are never held in memory whole."""

import csv
import itertools
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from tuneworth.core.errors import UserError
from tuneworth.data import delimited
from tuneworth.data.decoding import open_text
from tuneworth.data.layout import HeaderRow, Table, find_header
from tuneworth.data.readers import (
    explaining_faults,
    read_file,
    read_parquet,
    reader_of,
    table_from_arrow,
)
from tuneworth.data.rows import leave_out_repeated_headers
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import Reading

BATCH_CELLS = 500_000


def read_batches(path: Path, options: DatasetOptions) -> Iterator[Table]:
    """At least one, without blank rows. `options.target` may name any column that is there."""
    reader = reader_of(path)
    with explaining_faults(path):
        if reader is read_parquet:
            yield from _parquet_batches(path)
        elif reader is delimited.read_delimited:
            yield from map(_without_blank_rows, _text_batches(path, options))
        else:
            yield _without_blank_rows(read_file(path, options))


def _parquet_batches(path: Path) -> Iterator[Table]:
    with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20) as file:
        yield table_from_arrow(file.schema_arrow.empty_table())
        done = 0
        for batch in file.iter_batches(_batch_rows(file.metadata.num_columns)):
            table = table_from_arrow(pa.Table.from_batches([batch]))
            table.frame.index += done
            done += len(batch)
            yield table


def _text_batches(path: Path, options: DatasetOptions) -> Iterator[Table]:
    with open_text(path, options) as text:
        separator, head = delimited.find_separator(text.read(delimited.HEAD_CHARACTERS), options)
    header = find_header(head, options)
    yield header.table(pd.DataFrame(columns=header.names, dtype="str"), options)
    with open_text(path, options) as text:
        is_aligned = separator == delimited.ALIGNED
        rows = (
            delimited.split_at_spaces(text) if is_aligned else csv.reader(text, delimiter=separator)
        )
        numbered = itertools.islice(enumerate(rows, start=1), header.row, None)
        try:
            while batch := dict(itertools.islice(numbered, _batch_rows(len(header.names)))):
                yield _text_table(batch, header, separator)
        except UnicodeError as error:
            raise UserError(
                f"it starts as {text.encoding}, but does not stay so. Set `encoding`."
            ) from error


def _text_table(rows: dict[int, list[str]], header: HeaderRow, separator: str) -> Table:
    if separator == delimited.ALIGNED:
        return Table(delimited.parse_aligned(rows.items(), header))
    even = {number: cells for number, cells in rows.items() if len(cells) == len(header.names)}
    frame = pd.DataFrame(list(even.values()), list(even), header.names, dtype="str")
    table = Table(frame, reading=Reading(separator=separator))
    delimited.refuse_stray_quotes(table.frame, separator)
    delimited.add_uneven_rows(table, {n: rows[n] for n in rows if n not in even}, separator)
    leave_out_repeated_headers(table, header.names[-1])
    return table


def _without_blank_rows(table: Table) -> Table:
    blank = table.frame
    for name in table.frame:
        blank = blank[blank[name].astype("str").fillna("").str.strip() == ""]
    table.leave_out(blank.index, "blank")
    return table


def _batch_rows(columns: int) -> int:
    return max(BATCH_CELLS // columns, 1)
