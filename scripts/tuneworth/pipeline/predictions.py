"""This module applies a saved model to the rows of a file, one batch at a time."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import pandas as pd

from tuneworth.core.errors import UserError, describe
from tuneworth.core.wording import counted
from tuneworth.data.column_types.cells import RowReader
from tuneworth.data.dataset import Array
from tuneworth.data.raw.frames import WITH_CELLS, CellsAndMatrix
from tuneworth.data.reading.batches import read_batches
from tuneworth.data.reading.column_names import find_column
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.settings import DatasetOptions, LaterFileOptions
from tuneworth.data.summary import Column, DatasetSummary, FileLayout, PreparationNotes
from tuneworth.pipeline.prediction_files import PREDICTION, PROBABILITY, open_output
from tuneworth.sources.input_format import ModelInputFormat
from tuneworth.store.records import read_record

_MAX_WARNINGS = 10


class PredictionSummary(NamedTuple):
    rows: int
    target: str
    unit: str  # This is the target's unit, if its cells had one.
    warnings: list[str]  # These sentences are on the file's cells, its rows and its encoding.


def predict_file(
    model_path: Path, path: Path, output: Path, given: DatasetOptions, copied: Sequence[str] = ()
) -> PredictionSummary:
    """Write the predictions for a file to `output`, and return what the user should be told.

    The options in `given` replace those with which the training table was read.
    """
    reading = read_record(ModelInputFormat.path_beside(model_path), ModelInputFormat)
    model, takes_cells = _load(model_path)
    columns = [_with_date_order(column, given) for column in reading.table.columns]
    # The header row is found by the name of a feature, since the file need not have the target.
    options = reading.options.but(target=columns[0].source, header_row=None).but(**given.given())
    options = LaterFileOptions.of(options, reading.table.reading.encoding)
    reader, rows, layout = RowReader(columns, given.decimal), 0, FileLayout()
    notes: list[str] = []
    left_out: Counter[str] = Counter()
    with open_output(output) as write:
        for table in read_batches(path, options):
            layout = table.reading if table.reading.encoding else layout
            named = (
                table if options.header is not False else _with_column_numbers(table, reading.table)
            )
            X = reader.read(named.frame, table.point_is_usual or bool(options.decimal))
            if len(X):
                lines = _predict(model, (named.frame, X) if takes_cells else X)
                write(pd.concat([_copied_columns(named.frame, copied, lines), lines], axis=1))
            rows, left_out = rows + len(X), left_out + table.rows_left_out
            notes = [*dict.fromkeys(notes + table.warnings)][:_MAX_WARNINGS]
        if not rows:
            raise UserError("it has no rows to predict.")
    messages = [f"Warning: {note}" for note in (notes + reader.warnings())[:_MAX_WARNINGS]]
    if (n_omitted := len(notes + reader.warnings()) - _MAX_WARNINGS) > 0:
        messages.append(f"And {counted(n_omitted, 'more warning')}.")
    if left_out:
        messages.append(
            f"Rows left out: {PreparationNotes(rows_left_out=left_out).describe_rows_left_out()}."
        )
    messages += filter(None, [layout.describe_encoding()])
    return PredictionSummary(rows, reading.table.target, reading.table.target_unit, messages)


def _load(path: Path) -> tuple[Any, bool]:
    """Return a saved model without its first step, and whether it also takes the raw cells.

    The first step parses rows as `RowReader` does, but cannot read a file in batches. A model that
    contains the user's own estimator takes the raw cells beside the parsed values.
    """
    try:
        model = joblib.load(path)
        return model[1:], model.steps[0][0] == WITH_CELLS
    except Exception as error:
        raise UserError(
            f"the model {path} cannot be loaded ({describe(error)}). It needs the libraries that "
            "made it, and the module of any estimator of your own."
        ) from error


def _with_date_order(column: Column, given: DatasetOptions) -> Column:
    if column.kind == "date" and given.day_first is not None:
        return column.but(day_first=given.day_first, shows_day_order=True)
    return column


def _with_column_numbers(table: RawTable, studied: DatasetSummary) -> RawTable:
    """Number the columns of a file without a header, in which only the target may be missing."""
    names = {studied.target, *studied.left_out, *(column.source for column in studied.columns)}
    if len(table.frame.columns) == len(names) - 1 and all(map(str.isdigit, names)):
        table.frame.columns = pd.Index(sorted(names - {studied.target}, key=int))
    return table


def _predict(model: Any, X: Array | CellsAndMatrix) -> pd.DataFrame:
    # The encoders would warn of unseen categories.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        lines = pd.DataFrame({PREDICTION: model.predict(X)})
        if hasattr(model, "predict_proba"):
            lines[[f"{PROBABILITY}{label}" for label in model.classes_]] = model.predict_proba(X)
    return lines


def _copied_columns(
    cells: pd.DataFrame, wanted: Sequence[str], lines: pd.DataFrame
) -> pd.DataFrame:
    """Return the input columns that `--copy` asks for."""
    names = list(dict.fromkeys(find_column(name, cells.columns, "--copy") for name in wanted))
    if taken := [name for name in names if name in lines]:
        raise UserError(f"--copy: the output has a column {taken[0]!r} of its own. Rename yours.")
    return cells[names].reset_index(drop=True)
