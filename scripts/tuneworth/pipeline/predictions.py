"""A saved model's predictions for the rows of a file, written as they are made."""

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib
import pandas as pd

from tuneworth.core.errors import UserError, describe
from tuneworth.core.wording import counted
from tuneworth.data.column_types.cells import RowReader
from tuneworth.data.dataset import Array
from tuneworth.data.raw.frames import WITH_CELLS, Read
from tuneworth.data.reading.batches import read_batches
from tuneworth.data.reading.layout import Table, find_column
from tuneworth.data.settings import DatasetOptions, LaterFileOptions
from tuneworth.data.summary import Column, Notes, Reading, Summary
from tuneworth.pipeline.prediction_files import PREDICTION, PROBABILITY, open_output
from tuneworth.sources.summaries import ModelReading
from tuneworth.store.records import read_record

_MOST_WARNINGS = 10


def predict_file(
    model_path: Path, path: Path, output: Path, given: DatasetOptions, copied: Sequence[str] = ()
) -> list[str]:
    """What there is to say of the file. `given` takes the place of the study's own options."""
    reading = read_record(ModelReading.path_beside(model_path), ModelReading)
    model, takes_cells = _load(model_path)
    columns = [_respelt(one, given) for one in reading.table.columns]
    # A feature shows where the header is, since the target need not be there.
    options = reading.options.but(target=columns[0].source, header_row=None).but(**given.given())
    options = LaterFileOptions.of(options, reading.table.reading.encoding)
    reader, rows, layout = RowReader(columns, given.decimal), 0, Reading()
    notes: list[str] = []
    left_out: Counter[str] = Counter()
    with open_output(output) as write:
        for table in read_batches(path, options):
            layout = table.reading if table.reading.encoding else layout
            named = table if options.header is not False else _numbered(table, reading.table)
            X = reader.read(named.frame, table.point_is_usual or bool(options.decimal))
            if len(X):
                lines = _predict(model, (named.frame, X) if takes_cells else X)
                write(pd.concat([_copies(named.frame, copied, lines), lines], axis=1))
            rows, left_out = rows + len(X), left_out + table.rows_left_out
            notes = [*dict.fromkeys(notes + table.warnings)][:_MOST_WARNINGS]
        if not rows:
            raise UserError("it has no rows to predict.")
    said = [f"Warning: {note}" for note in (notes + reader.warnings())[:_MOST_WARNINGS]]
    if (unsaid := len(notes + reader.warnings()) - _MOST_WARNINGS) > 0:
        said.append(f"And {counted(unsaid, 'more warning')}.")
    if left_out:
        said.append(f"Rows left out: {Notes(rows_left_out=left_out).describe_rows_left_out()}.")
    said += filter(None, [layout.describe_encoding()])
    unit = f", in {reading.table.target_unit}" if reading.table.target_unit else ""
    what = f"{counted(rows, 'prediction')} of “{reading.table.target}”{unit}"
    return [*said, f"Wrote {output}: {what}, by the model {model_path}."]


def _load(path: Path) -> tuple[Any, bool]:
    """Without its first step, which reads as `RowReader` does, but knows of no file or batches.

    And whether it takes the raw cells beside the values, as one with the user's own model does.
    """
    try:
        model = joblib.load(path)
        return model[1:], model.steps[0][0] == WITH_CELLS
    except Exception as error:
        raise UserError(
            f"the model {path} cannot be loaded ({describe(error)}). It needs the libraries that "
            "made it, and the module of any estimator of your own."
        ) from error


def _respelt(column: Column, given: DatasetOptions) -> Column:
    if column.kind == "date" and given.day_first is not None:
        return column.but(day_first=given.day_first, shows_day_order=True)
    return column


def _numbered(table: Table, studied: Summary) -> Table:
    """With no header, a file that is one column short is taken to lack the target."""
    names = {studied.target, *studied.left_out, *(column.source for column in studied.columns)}
    if len(table.frame.columns) == len(names) - 1 and all(map(str.isdigit, names)):
        table.frame.columns = pd.Index(sorted(names - {studied.target}, key=int))
    return table


def _predict(model: Any, X: Array | Read) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of unseen categories
        lines = pd.DataFrame({PREDICTION: model.predict(X)})
        if hasattr(model, "predict_proba"):
            lines[[f"{PROBABILITY}{label}" for label in model.classes_]] = model.predict_proba(X)
    return lines


def _copies(cells: pd.DataFrame, wanted: Sequence[str], lines: pd.DataFrame) -> pd.DataFrame:
    names = list(dict.fromkeys(find_column(name, cells.columns, "--copy") for name in wanted))
    if taken := [name for name in names if name in lines]:
        raise UserError(f"--copy: the output has a column {taken[0]!r} of its own. Rename yours.")
    return cells[names].reset_index(drop=True)
