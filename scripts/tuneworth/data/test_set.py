"""This module reads a fixed test set as the training set was read, and appends it."""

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
    """Return the dataset with the test rows appended, and the notes with their warnings.

    `table` is the training table. The features and the classes depend on it alone.
    """
    options = LaterFileOptions.of(options, table.reading.encoding)
    try:
        test, test_table = _read_test_set(training, source, options)
        if len(units := {table.target_unit, test_table.target_unit} - {""}) > 1:
            raise UserError(f"the two files' targets have different units: {sorted(units)}.")
        _refuse_overlap(training, table, test, test_table, options)
    except UserError as error:
        raise UserError(f"{name_of_test_set(source)}: {error}") from error
    arrays = {
        name: np.r_[values, test.arrays()[name]] for name, values in training.arrays().items()
    }
    joined = replace(training, **arrays, test_rows=len(test.y))
    warnings = [f"in the test file, {warning}" for warning in test_table.warnings]
    left_out = {
        f"of the test file, {reason}": count for reason, count in test_table.rows_left_out.items()
    }
    return joined, notes.but(
        warnings=notes.warnings + warnings, rows_left_out=notes.rows_left_out | left_out
    )


def name_of_test_set(source: TestSource) -> str:
    """Return how an error message refers to the test set."""
    return f"`test_path` {source}" if isinstance(source, Path) else "`test`"


def _read_test_set(
    training: Dataset, source: TestSource, options: DatasetOptions
) -> tuple[Dataset, RawTable]:
    """Return the test rows, encoded with the training columns, and their raw table."""
    table = read_file(source, options) if isinstance(source, Path) else source
    reader = RowReader(training.columns, options.decimal)
    # The test set need not have the dropped columns.
    present = {name.casefold() for name in table.frame}
    listed = {key: getattr(options, key) for key in ("drop", "categorical")}
    present_columns = {
        key: [name for name in listed[key] if str(name).casefold() in present] for key in listed
    }
    target, values, roles = keep_usable_rows(
        table, options.but(**present_columns, **_training_conventions(training, table))
    )
    X = reader.read(table.frame, table.point_is_usual)
    split_by = roles.split_by
    table.warnings += reader.warnings()
    # The test set's groups are numbered after those of the training set.
    if training.split_by is not None and training.splitter != TIME:
        own_groups = np.arange(len(X)) if split_by is None else split_by
        split_by = training.split_by.max() + 1 + own_groups
    cells = clean(table.frame[target], missing=[], keep=MISSING)
    y = (
        _encode_classes(values, cells, training.labels)
        if training.labels
        else values.astype(np.float64)
    )
    rows = {"split_by": split_by, "weights": roles.weights, "row_numbers": table.frame.index.values}
    if training.groups is not None:
        rows["groups"] = training.groups.max() + 1 + roles.groups
    return replace(training, X=X, y=y, **rows), table


def _training_conventions(training: Dataset, table: RawTable) -> dict[str, Any]:
    """Return the training set's decimal mark and day order, unless a test cell contradicts them."""
    text = [cells.head(1000).str.strip() for _, cells in table.frame.select_dtypes("str").items()]
    marks = {column.decimal for column in training.columns if column.decimal}
    orders = {column.day_first for column in training.columns if column.shows_day_order}
    found: dict[str, set[Any]] = {
        "decimal": marks | set(map(detect_decimal_mark, text)) - {None} if marks else set(),
        "day_first": orders | set(map(detect_day_first, text)) - {None} if orders else set(),
    }
    return {key: values.pop() for key, values in found.items() if len(values) == 1}


def _encode_classes(values: Array, cells: pd.Series, labels: list[Any]) -> Array:
    """Return the index of each test row's class among the training `labels`.

    String labels are matched by the text in `cells`, since "1.10" may have been parsed as 1.1.
    """
    if isinstance(labels[0], str):
        codes = read_levels(cells, [normalize_text(label).strip() for label in labels])
    elif values.dtype.kind in "iuf" and not isinstance(labels[0], bool):
        codes = pd.Index(labels).get_indexer(values)
    else:
        codes = read_levels(cells, list(map(str, labels)))
    booleans = read_booleans(pd.Series(labels, dtype=object))
    if sorted(booleans) == [0, 1]:  # The test set may spell yes and no as true and false.
        codes = np.where(codes < 0, pd.Index(booleans).get_indexer(read_booleans(cells)), codes)
    if (unknown := codes < 0).any():
        raise UserError(f"its class {cells[unknown].tolist()[0]!r} is not in the training file.")
    return np.asarray(codes, np.int64)


def _refuse_overlap(
    training: Dataset, table: RawTable, test: Dataset, test_table: RawTable, options: DatasetOptions
) -> None:
    """Raise a UserError if a test row is too early, or shares a group with a training row."""
    if training.splitter == TIME:
        is_early = np.asarray(test.split_by) - training.gap <= np.max(np.asarray(training.split_by))
        if is_early.any():
            raise UserError(
                f"under `time`, all its rows must be later than the training file's, by more than "
                f"any `gap`. {is_early.sum():,} are not, first row "
                f"{test_table.frame.index[is_early][0]}."
            )
    names = (role_columns(part, options, GROUP, target="") for part in (table, test_table))
    for name, test_name in zip(*names, strict=True):
        if shared := _group_names(table, name, options) & _group_names(
            test_table, test_name, options
        ):
            raise UserError(
                f"{len(shared):,} of its groups are in the training file too, such as "
                f"{min(shared)!r} in column {name!r}. Take them out of one file, or set "
                "`group: none`."
            )


def _group_names(table: RawTable, name: str, options: DatasetOptions) -> set[str]:
    cells = ColumnReader(table, options).clean(table.frame[name]).dropna()
    return {str(int_if_whole(cell)) for cell in cells.unique().tolist()}
