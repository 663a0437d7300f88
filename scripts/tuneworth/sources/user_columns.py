"""The cells that the matrix lacks: the user's own model's columns in their dtypes, and texts."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.column_types.cells import MISSING, tidy_name
from tuneworth.data.column_types.targets import plain
from tuneworth.data.column_types.texts import text_columns
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import AsFitted, UserColumn, holds_text
from tuneworth.data.raw.steps import chain, text_steps
from tuneworth.data.raw.user_table import UserTable
from tuneworth.data.reading.layout import find_column
from tuneworth.data.reading.readers import read_file
from tuneworth.data.summary import Column
from tuneworth.sources.preparation import read_table
from tuneworth.sources.settings import PlannedDataset


def read_own_table(
    planned: PlannedDataset, dataset: Dataset, frames: Sequence[pd.DataFrame], kept: Collection[str]
) -> UserTable:
    """`frames` are the caller's, if the dataset's files were written from those.

    `kept` are the columns under `drop` that the user did not put there.
    """
    numbers, matrices = _parts(dataset.row_numbers, dataset), _parts(dataset.X, dataset)
    cells, target = _cells(planned, frames, numbers)
    features = {column.name: (at, column) for at, column in enumerate(dataset.columns)}
    names = _own_names(planned, cells, target, features, kept)
    found = (features.get(tidy_name(name), (None, None)) for name in names)
    columns = [
        _own_column(cells[0][name], position, read, bool(frames))
        for name, (position, read) in zip(names, found, strict=True)
    ]
    if frames:
        training = cells[0][names]
    else:
        training = _from_file(columns, cells[0], matrices[0], dataset.columns)
    tests = map(AsFitted(columns), zip(cells[1:], matrices[1:], strict=True))
    labels = _labels(cells[0][target], dataset) if frames else np.array(dataset.labels)
    return UserTable([training, *tests], numbers, columns, labels)


def read_texts(planned: PlannedDataset, dataset: Dataset) -> Array | None:
    """`Dataset.texts`, from the source. A prepared dataset holds none of the user's sentences."""
    if not (columns := text_columns(dataset.columns)):
        return None
    tables = _cells(planned, [], _parts(dataset.row_numbers, dataset))[0]
    steps = [chain(text_steps(column.name)) for column in columns]
    by_table = [[step.transform((cells, None)) for step in steps] for cells in tables]
    return np.concatenate([np.column_stack(texts) for texts in by_table])


def _parts(values: Array | None, dataset: Dataset) -> list[Array]:
    """Those of the training rows, and then any of a test file."""
    assert values is not None
    return np.split(values, [dataset.training_rows] if dataset.test_rows else [])


def _cells(
    planned: PlannedDataset, frames: Sequence[pd.DataFrame], numbers: list[Array]
) -> tuple[list[pd.DataFrame], Any]:
    """The rows that the dataset kept of each table, and the target's name in the first."""
    options = planned.identity
    parts = [frame.iloc[rows - 1] for frame, rows in zip(frames, numbers, strict=False)]
    target = options.target
    if not parts:
        table, read = read_table(planned.source, options)
        parts, target = [table.frame.loc[numbers[0]]], read.target
    if planned.source.test and len(parts) == 1:
        parts.append(read_file(planned.source.test, options).frame.loc[numbers[1]])
    return parts, _find([target], parts[0])[0]


def _find(wanted: list[Any], frame: pd.DataFrame) -> list[Any]:
    names = {tidy_name(name): name for name in frame}
    return [names[find_column(name, names, "")] for name in wanted]


def _own_names(
    planned: PlannedDataset,
    cells: list[pd.DataFrame],
    target: Any,
    features: Collection[str],
    kept: Collection[str],
) -> list[Any]:
    """In the table's order. A column that is no feature must be in the test table too."""
    options = planned.identity
    dropped = [name for name in options.drop if str(name) not in kept]
    weight = [] if options.weight is None else [options.weight]
    barred = {target, *_find([*dropped, *weight], cells[0])}
    tested = {tidy_name(name).casefold() for name in cells[-1]}
    return [
        name
        for name in cells[0]
        if name not in barred
        and (tidy_name(name) in features or tidy_name(name).casefold() in tested)
    ]


def _own_column(
    cells: pd.Series, position: int | None, read: Column | None, as_given: bool
) -> UserColumn:
    is_text, gaps, kind = holds_text(cells), [], read.kind if read else ""
    if kind == "text":  # the matrix has only its length
        position = read = None
    if is_text and as_given and (read or cells.hasnans):
        gaps = sorted(set(MISSING) - set(cells[cells.isin(MISSING)]))
    elif not as_given and read:
        is_text = read.kind == "category" and not read.decimal
    elif is_text and not as_given:
        filled = cells[~cells.isin(MISSING)].dropna()
        is_text = bool(pd.to_numeric(filled, errors="coerce").isna().any())
        gaps = [""] if len(filled) < len(cells) else []
    return UserColumn(
        name=cells.name,
        dtype=cells.dtype if as_given else None,
        is_text=is_text,
        as_given=as_given,
        gaps=gaps,
        position=position,
        kind="duration" if cells.dtype.kind == "m" else kind,
        levels=read.levels if read else [],
        stand_ins=read.stand_ins if read else [],
    )


def _from_file(
    columns: list[UserColumn], cells: pd.DataFrame, matrix: Array, read: list[Column]
) -> pd.DataFrame:
    """The typed values. Each of `columns` gets their dtype, so that new rows will have it too."""
    values = AsFitted(columns)((cells, matrix))
    for column in columns:
        name, at = column["name"], column["position"]
        is_marked = column["kind"] == "category" and not column["is_text"]
        if is_marked or isinstance(cells[name].dtype, pd.CategoricalDtype):
            column["dtype"] = _as_category(values[name])
        elif values[name].dtype.kind == "f" and (values[name] % 1 == 0).all():
            column["dtype"] = np.dtype(bool if at is not None and read[at].boolean else np.int64)
        else:
            column["dtype"] = values[name].dtype
    return AsFitted(columns)((cells, matrix))


def _labels(target: pd.Series, dataset: Dataset) -> Array:
    """The reader tidies labels. The user's spellings are kept unless they sort otherwise."""
    if not dataset.labels:
        return np.array([])
    firsts = np.unique(dataset.y[: len(target)], return_index=True)[1]
    own = np.array(target.iloc[firsts].tolist())
    return own if (own[:-1] < own[1:]).all() else np.array(dataset.labels)


def _as_category(values: pd.Series) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(sorted(map(plain, values.dropna().unique().tolist())))
