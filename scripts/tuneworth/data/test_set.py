"""A fixed test file, read as the training file was, and joined to the end of its dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import (
    MISSING,
    RowReader,
    clean,
    detect_day_first,
    detect_decimal_mark,
    normalize_text,
    read_booleans,
    read_levels,
)
from tuneworth.data.column_types.inference import ColumnReader
from tuneworth.data.column_types.roles import role_columns
from tuneworth.data.column_types.targets import int_if_whole
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.reading.readers import read_file
from tuneworth.data.settings import GROUP, TIME, DatasetOptions, LaterFileOptions
from tuneworth.data.summary import PreparationNotes
from tuneworth.data.tables import keep_usable_rows

TestSource = Path | RawTable  # A test set is a file to read, or a table that the caller gave.


def with_test_file(
    training: Dataset,
    notes: PreparationNotes,
    table: RawTable,
    source: TestSource,
    options: DatasetOptions,
) -> tuple[Dataset, PreparationNotes]:
    """`table` is the training file's. Its rows alone have decided the columns and the classes."""
    options = LaterFileOptions.of(options, table.reading.encoding)
    try:
        test, test_table = _read(training, source, options)
        if len(units := {table.target_unit, test_table.target_unit} - {""}) > 1:
            raise UserError(f"the two files' targets have different units: {sorted(units)}.")
        _refuse_overlap(training, table, test, test_table, options)
    except UserError as error:
        raise UserError(f"{name_of_test_set(source)}: {error}") from error
    arrays = {name: np.r_[own, test.arrays()[name]] for name, own in training.arrays().items()}
    joined = replace(training, **arrays, test_rows=len(test.y))
    warnings = [f"in the test file, {warning}" for warning in test_table.warnings]
    left_out = {f"of the test file, {why}": n for why, n in test_table.rows_left_out.items()}
    return joined, notes.but(
        warnings=notes.warnings + warnings, rows_left_out=notes.rows_left_out | left_out
    )


def name_of_test_set(source: TestSource) -> str:
    return f"`test_path` {source}" if isinstance(source, Path) else "`test`"


def _read(
    training: Dataset, source: TestSource, options: DatasetOptions
) -> tuple[Dataset, RawTable]:
    table = read_file(source, options) if isinstance(source, Path) else source
    reader = RowReader(training.columns, options.decimal)
    # Dropped columns need not be there. Its target, weights and times have the study's spellings.
    present = {name.casefold() for name in table.frame}
    listed = {key: getattr(options, key) for key in ("drop", "categorical")}
    own = {key: [n for n in listed[key] if str(n).casefold() in present] for key in listed}
    target, values, roles = keep_usable_rows(
        table, options.but(**own, **_spellings(training, table))
    )
    X = reader.read(table.frame, table.point_is_usual)
    split_by = roles.split_by
    table.warnings += reader.warnings()
    if training.split_by is not None and training.splitter != TIME:
        own_groups = np.arange(len(X)) if split_by is None else split_by
        split_by = training.split_by.max() + 1 + own_groups
    cells = clean(table.frame[target], missing=[], keep=MISSING)
    y = _classes(values, cells, training.labels) if training.labels else values.astype(np.float64)
    rows = {"split_by": split_by, "weights": roles.weights, "row_numbers": table.frame.index.values}
    if training.groups is not None:
        rows["groups"] = training.groups.max() + 1 + roles.groups
    return replace(training, X=X, y=y, **rows), table


def _spellings(training: Dataset, table: RawTable) -> dict[str, Any]:
    """Those of the training file that no cell of this one contradicts."""
    text = [cells.head(1000).str.strip() for _, cells in table.frame.select_dtypes("str").items()]
    marks = {column.decimal for column in training.columns if column.decimal}
    orders = {column.day_first for column in training.columns if column.shows_day_order}
    found: dict[str, set[Any]] = {
        "decimal": marks | set(map(detect_decimal_mark, text)) - {None} if marks else set(),
        "day_first": orders | set(map(detect_day_first, text)) - {None} if orders else set(),
    }
    return {key: values.pop() for key, values in found.items() if len(values) == 1}


def _classes(values: Array, cells: pd.Series, labels: list[Any]) -> Array:
    """Text is matched by its clean `cells`, since on its own 1.10 may have been read as 1.1."""
    if isinstance(labels[0], str):
        codes = read_levels(cells, [normalize_text(label).strip() for label in labels])
    elif values.dtype.kind in "iuf" and not isinstance(labels[0], bool):
        codes = pd.Index(labels).get_indexer(values)
    else:
        codes = read_levels(cells, list(map(str, labels)))
    truths = read_booleans(pd.Series(labels, dtype=object))
    if sorted(truths) == [0, 1]:  # yes and no may be spelt true and false here
        codes = np.where(codes < 0, pd.Index(truths).get_indexer(read_booleans(cells)), codes)
    if (unknown := codes < 0).any():
        raise UserError(f"its class {cells[unknown].tolist()[0]!r} is not in the training file.")
    return np.asarray(codes, np.int64)


def _refuse_overlap(
    training: Dataset, table: RawTable, test: Dataset, test_table: RawTable, options: DatasetOptions
) -> None:
    if training.splitter == TIME:
        is_early = np.asarray(test.split_by) - training.gap <= np.max(np.asarray(training.split_by))
        if is_early.any():
            raise UserError(
                f"under `time`, all its rows must be later than the training file's, by more than "
                f"any `gap`. {is_early.sum():,} are not, first row "
                f"{test_table.frame.index[is_early][0]}."
            )
    names = (role_columns(one, options, GROUP, target="") for one in (table, test_table))
    for name, test_name in zip(*names, strict=True):
        if shared := _groups(table, name, options) & _groups(test_table, test_name, options):
            raise UserError(
                f"{len(shared):,} of its groups are in the training file too, such as "
                f"{min(shared)!r} in column {name!r}. Take them out of one file, or set "
                "`group: none`."
            )


def _groups(table: RawTable, name: str, options: DatasetOptions) -> set[str]:
    cells = ColumnReader(table, options).clean(table.frame[name]).dropna()
    return {str(int_if_whole(cell)) for cell in cells.unique().tolist()}
