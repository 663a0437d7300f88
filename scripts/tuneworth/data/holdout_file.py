"""A fixed test file, read as the training file was, and joined to the end of its dataset."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.core.errors import UserError
from tuneworth.data.cells import TRUTH, RowReader, evident_day_first, evident_mark
from tuneworth.data.columns import ColumnReader
from tuneworth.data.copies import count_copies
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.layout import Table
from tuneworth.data.readers import read_file
from tuneworth.data.roles import role_column
from tuneworth.data.settings import TIME, DatasetOptions
from tuneworth.data.summary import Notes
from tuneworth.data.tables import keep_usable_rows
from tuneworth.data.targets import plain


def with_test_file(
    training: Dataset, notes: Notes, table: Table, path: Path, options: DatasetOptions
) -> tuple[Dataset, Notes]:
    """`table` is the training file's. Its rows alone have decided the columns and the classes."""
    try:
        test, test_table = _read(training, path, options)
        _refuse_overlap(training, table, test, test_table, options)
    except UserError as error:
        raise UserError(f"`test_path` {path}: {error}") from error
    arrays = {name: np.r_[own, test.arrays()[name]] for name, own in training.arrays().items()}
    joined = replace(training, **arrays, test_rows=len(test.y))
    warnings = [f"in the test file, {warning}" for warning in test_table.warnings]
    if count_copies(joined) and (copies := count_copies(joined) - count_copies(training)):
        warnings.append(
            f"{copies:,} rows of the test file are copies of other rows. A model that memorises "
            "the training rows may score too well."
        )
    left_out = {f"of the test file, {why}": n for why, n in test_table.rows_left_out.items()}
    return joined, notes.but(
        warnings=notes.warnings + warnings, rows_left_out=notes.rows_left_out | left_out
    )


def _read(training: Dataset, path: Path, options: DatasetOptions) -> tuple[Dataset, Table]:
    table, reader = read_file(path, options), RowReader(training.columns)
    # Dropped columns need not be there. Its target, weights and times have the study's spellings.
    present = {name.casefold() for name in table.frame}
    listed = {key: getattr(options, key) for key in ("drop", "categorical")}
    own = {key: [n for n in listed[key] if str(n).casefold() in present] for key in listed}
    _, values, roles = keep_usable_rows(table, options.but(**own, **_spellings(training, table)))
    X = reader.read(table.frame, table.point_is_usual or bool(options.decimal))
    split_by = roles.split_by
    table.warnings += reader.warnings()
    if training.split_by is not None and training.splitter != TIME:
        own_groups = np.arange(len(X)) if split_by is None else split_by
        split_by = training.split_by.max() + 1 + own_groups
    y = _classes(values, training.labels) if training.labels else values.astype(np.float64)
    return replace(training, X=X, y=y, split_by=split_by, weights=roles.weights), table


def _spellings(training: Dataset, table: Table) -> dict[str, Any]:
    """Those of the training file that no cell of this one contradicts."""
    text = [cells.head(1000).str.strip() for _, cells in table.frame.select_dtypes("str").items()]
    marks = {column.decimal for column in training.columns if column.decimal}
    orders = {column.day_first for column in training.columns if column.shows_day_order}
    found: dict[str, set[Any]] = {
        "decimal": marks | set(map(evident_mark, text)) - {None} if marks else set(),
        "day_first": orders | set(map(evident_day_first, text)) - {None} if orders else set(),
    }
    return {key: values.pop() for key, values in found.items() if len(values) == 1}


def _classes(values: Array, labels: list[Any]) -> Array:
    def loosely(label: Any) -> Any:
        return TRUTH.get(text := str(plain(label)).casefold(), text)

    positions, found = pd.factorize(values)
    codes = []
    for value in map(plain, found.tolist()):
        alike = [at for at, label in enumerate(labels) if str(label) == str(value)]
        alike = alike or [at for at, label in enumerate(labels) if loosely(label) == loosely(value)]
        if len(alike) != 1:
            raise UserError(f"its class {value!r} is not in the training file.")
        codes += alike
    return np.asarray(np.array(codes, np.int64)[positions])


def _refuse_overlap(
    training: Dataset, table: Table, test: Dataset, test_table: Table, options: DatasetOptions
) -> None:
    if training.splitter == TIME:
        is_early = np.asarray(test.split_by) - training.gap <= np.max(np.asarray(training.split_by))
        if is_early.any():
            raise UserError(
                f"under `time`, all its rows must be later than the training file's, by more than "
                f"any `gap`. {is_early.sum():,} are not, first row "
                f"{test_table.frame.index[is_early][0]}."
            )
    elif shared := _groups(table, options) & _groups(test_table, options):
        raise UserError(
            f"{len(shared):,} of its groups are in the training file too, such as "
            f"{min(shared)!r}. Take them out of one file, or remove `group`."
        )


def _groups(table: Table, options: DatasetOptions) -> set[str]:
    if (name := role_column(table, options, "group", target="")) is None:
        return set()
    cells = ColumnReader(table, options).clean(table.frame[name]).dropna()
    return {str(plain(cell)) for cell in cells.unique().tolist()}
