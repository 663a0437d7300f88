"""This module reads a file in batches of rows. Only a text file is held in memory whole."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from tuneworth.data.reading import delimited
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.reading.readers import (
    explain_read_errors,
    read_file,
    read_parquet,
    reader_of,
    table_from_arrow,
)
from tuneworth.data.reading.rows import drop_repeated_headers
from tuneworth.data.settings import DatasetOptions

BATCH_BYTES = 1 << 22
_LEAST_ROWS = 500


def read_batches(path: Path, options: DatasetOptions) -> Iterator[RawTable]:
    """Yield at least one table. `options.target` may name any column that the file has."""
    reader = reader_of(path)
    with explain_read_errors(path):
        if reader is read_parquet:
            yield from _parquet_batches(path)
        elif reader is delimited.read_delimited:
            for table in delimited.delimited_batches(path, options, BATCH_BYTES):
                drop_repeated_headers(table, table.frame.columns[-1])
                yield table
        else:
            yield read_file(path, options)


def _parquet_batches(path: Path) -> Iterator[RawTable]:
    with pyarrow.parquet.ParquetFile(path, buffer_size=1 << 20) as file:
        yield table_from_arrow(file.schema_arrow.empty_table())
        rows_read = 0
        for batch in file.iter_batches(_batch_rows(file.metadata.num_columns)):
            table = table_from_arrow(pa.Table.from_batches([batch]))
            table.frame.index += rows_read
            rows_read += len(batch)
            yield table


def _batch_rows(columns: int) -> int:
    return max(BATCH_BYTES // (8 * columns), _LEAST_ROWS)
