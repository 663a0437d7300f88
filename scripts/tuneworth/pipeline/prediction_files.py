"""This module writes predictions to a file, and overwrites nothing but earlier predictions."""

import csv
import itertools
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import tidy_name
from tuneworth.store.files import atomic, spreadsheet_text, text_file

PREDICTION, PROBABILITY = "prediction", "p_"
_ROWS_PER_CHECK = 100_000
BatchWriter = Callable[[pd.DataFrame], None]


def label_text(label: Any) -> Any:
    """Escape a label that a spreadsheet would run as a formula. A number such as -1 is kept."""
    with suppress(ValueError, TypeError):
        float(label)
        return label
    return spreadsheet_text(label)


@contextmanager
def open_output(path: Path) -> Iterator[BatchWriter]:
    """Yield a function that writes one batch of predictions to the path.

    A pipe or a terminal is written to directly. A file is replaced atomically, and a symbolic link
    is followed.
    """
    if _is_stream(path):
        with path.open("a", encoding="utf-8", newline="") as stream:
            yield _csv_writer(stream)
    elif _is_parquet(path):
        with atomic(path.resolve()) as draft, ExitStack() as stack:
            yield _parquet_writer(draft, stack)
    else:
        with text_file(path.resolve()) as file:
            yield _csv_writer(file)


def _csv_writer(file: TextIO) -> BatchWriter:
    batches, guarded = itertools.count(), cache(label_text)

    def write(lines: pd.DataFrame) -> None:
        texts = [name for name in lines if lines[name].dtype.kind == "O"]
        lines = lines.assign(
            **{name: lines[name].map(guarded, na_action="ignore") for name in texts}
        )
        header = [guarded(name) for name in lines] if next(batches) == 0 else False
        lines.to_csv(file, index=False, header=header, lineterminator="\n")

    return write


def _parquet_writer(path: Path, stack: ExitStack) -> BatchWriter:
    """Return a writer of Parquet, which keeps the values and types of labels and copied cells."""
    writers: list[pq.ParquetWriter] = []

    def write(lines: pd.DataFrame) -> None:
        table = pa.Table.from_pandas(lines, preserve_index=False)
        if not writers:
            writers.append(stack.enter_context(pq.ParquetWriter(path, table.schema)))
        writers[0].write_table(table.cast(writers[0].schema))

    return write


def _is_parquet(path: Path) -> bool:
    return path.suffix.lower() == ".parquet"


def is_standard_output(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device() or is_standard_output(path)


def refuse_overwriting(
    output: Path, inputs: list[Path], labels: list[Any], copied: list[str]
) -> None:
    """Raise a UserError unless the output is a stream, a new table, or earlier predictions.

    `labels` are the model's classes, if it has any. The `copied` columns may be in the file too,
    since they are written again.
    """
    is_table = output.suffix.lower() in (".csv", ".txt", "") or _is_parquet(output)
    if output.exists() and any(map(output.samefile, inputs)):
        raise UserError(f"--output would overwrite {output}, which it reads. Choose another.")
    if _is_stream(output):
        return
    if not is_table or (output.exists() and not output.is_file()):
        raise UserError(f"--output {output} must name a CSV or Parquet file.")
    if (
        output.exists()
        and output.stat().st_size
        and not _holds_only_predictions(output, labels, copied)
    ):
        raise UserError(
            f"{output} exists, and holds something other than predictions. Choose another --output."
        )


def _holds_only_predictions(path: Path, labels: list[Any], copied: list[str]) -> bool:
    names = {tidy_name(name).casefold() for name in copied}
    with suppress(ValueError, csv.Error):  # A malformed file does not hold our predictions.
        return all(
            _are_predictions(
                lines.drop(columns=[name for name in lines if name.casefold() in names]), labels
            )
            for lines in _read_back(path)
        )
    return False


def _read_back(path: Path) -> Iterator[pd.DataFrame]:
    if _is_parquet(path):
        with pq.ParquetFile(path) as file:
            yield from (
                batch.to_pandas().astype("str") for batch in file.iter_batches(_ROWS_PER_CHECK)
            )
        return
    as_written: dict[str, Any] = {"dtype": str, "na_filter": False, "skip_blank_lines": False}
    with pd.read_csv(path, **as_written, chunksize=_ROWS_PER_CHECK) as chunks:
        yield from chunks


def _are_predictions(lines: pd.DataFrame, labels: list[Any]) -> bool:
    first, *others = map(str, lines.columns)
    # If the rows are longer than the header, pandas makes an index of their first cells.
    is_plain = isinstance(lines.index, pd.RangeIndex)
    if (
        first != PREDICTION
        or not is_plain
        or not all(name.startswith(PROBABILITY) for name in others)
    ):
        return False
    classes = [name.removeprefix(PROBABILITY) for name in others] or list(map(str, labels))
    is_class = lines[first].isin([*classes, *map(spreadsheet_text, classes)])
    if others:
        return bool(
            is_class.all() and np.allclose(lines[others].astype(float).sum(axis=1), 1, 1e-3)
        )
    return bool((is_class | pd.to_numeric(lines[first], "coerce").notna()).all())
