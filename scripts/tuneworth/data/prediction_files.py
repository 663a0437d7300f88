"""The file that predictions go to. Nothing but earlier predictions is ever overwritten."""

import csv
import os
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.store.files import spreadsheet_text, text_file

PREDICTION, PROBABILITY = "prediction", "p_"
_CHECKED_AT_ONCE = 100_000  # rows


def label_text(label: Any) -> Any:
    """A spreadsheet must not run a label as a formula. A number such as -1 is none."""
    with suppress(ValueError):
        float(label)
        return label
    return spreadsheet_text(label)


def open_output(path: Path) -> AbstractContextManager[TextIO]:
    """A pipe or a terminal is written to, and a link leads to the file that is replaced."""
    if _is_stream(path):
        return path.open("a", encoding="utf-8", newline="")
    return text_file(path.resolve())


def is_standard_output(path: Path) -> bool:
    with suppress(OSError):
        return os.path.samestat(path.stat(), os.fstat(sys.stdout.fileno()))
    return False


def _is_stream(path: Path) -> bool:
    return path.is_fifo() or path.is_char_device() or is_standard_output(path)


def refuse_overwriting(output: Path, inputs: list[Path], labels: list[Any]) -> None:
    """`labels` are the model's classes, if it has any."""
    is_csv = output.suffix.lower() in (".csv", ".txt", "")
    if output.exists() and any(map(output.samefile, inputs)):
        raise UserError(f"--output would overwrite {output}, which it reads. Choose another.")
    if _is_stream(output):
        return
    if not is_csv or (output.exists() and not output.is_file()):
        raise UserError(f"--output {output} must name a CSV file.")
    if output.exists() and output.stat().st_size and not _holds_only_predictions(output, labels):
        raise UserError(
            f"{output} exists, and holds something other than predictions. Choose another --output."
        )


def _holds_only_predictions(path: Path, labels: list[Any]) -> bool:
    with suppress(ValueError, csv.Error):  # such as a row with a cell more
        return all(_are_predictions(lines, labels) for lines in _read_back(path))
    return False


def _read_back(path: Path) -> Iterator[pd.DataFrame]:
    as_written: dict[str, Any] = {"dtype": str, "na_filter": False, "skip_blank_lines": False}
    with pd.read_csv(path, **as_written, chunksize=_CHECKED_AT_ONCE) as chunks:
        yield from chunks


def _are_predictions(lines: pd.DataFrame, labels: list[Any]) -> bool:
    first, *others = map(str, lines.columns)
    is_plain = isinstance(lines.index, pd.RangeIndex)  # pandas indexes rows longer than the header
    if first != PREDICTION or not is_plain or not all(n.startswith(PROBABILITY) for n in others):
        return False
    classes = [name.removeprefix(PROBABILITY) for name in others] or list(map(str, labels))
    is_class = lines[first].isin([*classes, *map(spreadsheet_text, classes)])
    if others:
        return bool(
            is_class.all() and np.allclose(lines[others].astype(float).sum(axis=1), 1, 1e-3)
        )
    return bool((is_class | pd.to_numeric(lines[first], "coerce").notna()).all())
