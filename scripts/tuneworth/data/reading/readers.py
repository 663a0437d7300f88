"""These functions read a file of any supported format as a raw table."""

import csv
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import arff
import pandas as pd
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
from python_calamine import CalamineError

from tuneworth.core.errors import UserError, describe, match_name
from tuneworth.data.column_types.cells import from_arrow
from tuneworth.data.limits import refuse_above_limit, refuse_large_table
from tuneworth.data.reading.column_names import unique_names
from tuneworth.data.reading.decoding import read_text
from tuneworth.data.reading.delimited import read_delimited
from tuneworth.data.reading.header import Rows, count_head_rows, find_header, mentions_target
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions
from tuneworth.data.summary import FileLayout

_RAW_CELLS = {"header": None, "dtype": object, "na_filter": False}
_UNNAMED_INDEX = "__index_level_"  # pandas writes an unnamed index under this prefix.
_UNSUPPORTED_FORMATS = {
    suffix: kind
    for kind, suffixes in {
        "an SPSS file": ".sav .zsav .por",
        "a SAS file": ".sas7bdat .xpt",
        "an R file": ".rds .rda .rdata",
        "a MATLAB file": ".mat",
        "a NumPy file": ".npy .npz",
        "an HDF5 file": ".h5 .hdf5",
        "a pickle": ".pkl .pickle",
        "a JSON file": ".json .jsonl .ndjson",
        "a database": ".db .sqlite .sqlite3 .duckdb .mdb .accdb",
        "an archive other than .gz": ".zip .7z .tar .bz2 .xz .zst",
    }.items()
    for suffix in suffixes.split()
}


def read_file(path: Path, options: DatasetOptions) -> RawTable:
    """Read a file with the reader that its suffix selects."""
    with explain_read_errors(path):
        refuse_above_limit(path.stat().st_size, "bytes", "the file")
        return reader_of(path)(path, options)


def reader_of(path: Path) -> Callable[[Path, DatasetOptions], RawTable]:
    """Return the reader for a file's suffix. An unknown suffix is read as delimited text."""
    suffix = ".arff" if path.name.lower().endswith(".arff.gz") else path.suffix.lower()
    if kind := _UNSUPPORTED_FORMATS.get(suffix):
        raise UserError(f"it is {kind}, which cannot be read. Save the table as CSV or Parquet.")
    return READERS.get(suffix, read_delimited)


@contextmanager
def explain_read_errors(path: Path) -> Iterator[None]:
    """Turn the errors that libraries raise for a damaged file into a UserError."""
    try:
        if path.stat().st_size == 0:
            raise UserError("the file is empty.")
        yield
    except (
        csv.Error,
        OSError,
        EOFError,
        ValueError,
        struct.error,
        zlib.error,
        CalamineError,
        pa.ArrowException,
        arff.ArffException,
    ) as error:
        raise UserError(
            f"cannot read {path} ({describe(error)}). Check that the file is whole, and of the "
            "kind that its name says."
        ) from error


def table_from_frame(frame: pd.DataFrame) -> RawTable:
    """Return the raw table of a DataFrame that has names and types. Its rows count from 1."""
    named = frame.set_axis(unique_names(frame.columns), axis="columns")
    return RawTable(named.set_axis(pd.RangeIndex(1, len(frame) + 1)))


def read_parquet(path: Path, options: DatasetOptions) -> RawTable:
    with pyarrow.parquet.ParquetFile(path) as file:
        refuse_large_table(file.metadata.num_rows, file.metadata.num_columns)
        return table_from_arrow(file.read())


def read_feather(path: Path, options: DatasetOptions) -> RawTable:
    columns = pyarrow.feather.read_table(path)
    refuse_large_table(*columns.shape)
    return table_from_arrow(columns, "Feather")


def table_from_arrow(columns: pa.Table, format_name: str = "Parquet") -> RawTable:
    """Return the raw table of an Arrow table. Nested and binary columns count as empty."""
    names, warnings = columns.column_names, []
    for position, column in enumerate(columns.schema):
        if column.name.startswith(_UNNAMED_INDEX) and pa.types.is_timestamp(column.type):
            names[position] = "index"  # A saved model gives such an index the same name.
        if pa.types.is_nested(column.type) or column.type in (pa.binary(), pa.large_binary()):
            columns = columns.set_column(position, column.name, pa.nulls(len(columns)))
            warnings.append(f"column {column.name!r} holds {column.type}, which counts as empty.")
    columns = columns.rename_columns(names).drop(
        [name for name in names if name.startswith(_UNNAMED_INDEX)]
    )
    frame = table_from_frame(from_arrow(columns)).frame
    return RawTable(frame, FileLayout(format=format_name), warnings)


def read_stata(path: Path, options: DatasetOptions) -> RawTable:
    frame = table_from_frame(pd.read_stata(path)).frame
    refuse_large_table(*frame.shape)
    return RawTable(frame, FileLayout(format="Stata"))


def read_arff(path: Path, options: DatasetOptions) -> RawTable:
    text, encoding = read_text(path, options)
    refuse_above_limit(text.count("\n"), "rows", "the table")
    content = arff.loads(text)
    names, kinds = zip(*content["attributes"], strict=True)
    frame = table_from_frame(pd.DataFrame(content["data"], columns=names)).frame
    refuse_large_table(*frame.shape)
    nominal = [name for name, kind in zip(frame, kinds, strict=True) if isinstance(kind, list)]
    return RawTable(frame.astype(dict.fromkeys(nominal, "category")), FileLayout(encoding=encoding))


def read_workbook(path: Path, options: DatasetOptions) -> RawTable:
    with pd.ExcelFile(path, engine="calamine") as book:
        sheet = _find_sheet(book, options)
        cells = pd.read_excel(book, sheet, **_RAW_CELLS)
    refuse_large_table(*cells.shape)
    head = _as_rows(cells.head(count_head_rows(options)))
    header = find_header(head, options)
    cells = cells.set_axis(header.names, axis="columns").iloc[header.row :]
    cells.index += 1
    decimal = options.decimal or "."
    frame = pd.DataFrame({name: _with_one_dtype(cells[name], decimal) for name in cells})
    return header.table(frame, options, sheet=sheet)


def _find_sheet(book: pd.ExcelFile, options: DatasetOptions) -> str:
    """Return the sheet that the options name, or else the one that has the target."""
    if options.sheet is not None:
        return match_name(str(options.sheet), book.sheet_names, "sheet")
    heads = pd.read_excel(book, None, **_RAW_CELLS, nrows=count_head_rows(options))
    filled = [name for name, head in heads.items() if head.size]
    named = [
        name
        for name in filled
        if any(mentions_target(row, options) for row in _as_rows(heads[name]))
    ]
    if len(named) > 1:
        raise UserError(f"sheets {named} all have the target. Set `sheet` to one of them.")
    return str((named or filled or book.sheet_names)[0])


def _as_rows(cells: pd.DataFrame) -> Rows:
    return [["" if pd.isna(cell) else str(cell) for cell in row] for row in cells.to_numpy()]


def _with_one_dtype(cells: pd.Series, decimal: str) -> pd.Series:
    """Return numbers if every cell holds one, and otherwise the text of a CSV export."""
    cells = cells.mask(cells.isin([""]))
    if pd.api.types.infer_dtype(cells) in ("integer", "floating", "mixed-integer-float"):
        return cells.astype(float)
    return cells.map(
        lambda cell: str(cell).replace(".", decimal) if isinstance(cell, float) else str(cell),
        na_action="ignore",
    ).astype("str")


READERS = {
    ".arff": read_arff,
    ".dta": read_stata,
    ".feather": read_feather,
    **dict.fromkeys([".parquet", ".pq"], read_parquet),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_workbook),
}
