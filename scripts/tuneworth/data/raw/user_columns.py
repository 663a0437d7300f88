"""These functions rebuild from the raw cells what the matrix lacks: user columns and texts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.column_types.cells import MISSING, tidy_name
from tuneworth.data.column_types.targets import int_if_whole
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import UserColumn, UserFrameBuilder, holds_text
from tuneworth.data.raw.steps import texts_of
from tuneworth.data.raw.user_table import UserTable
from tuneworth.data.reading.column_names import is_listed
from tuneworth.data.summary import Column


def row_numbers_by_part(dataset: Dataset) -> list[Array]:
    """Return the numbers of the training rows and, if there is a test set, those of its rows."""
    assert dataset.row_numbers is not None
    return _parts(dataset.row_numbers, dataset)


def kept_rows(frames: Sequence[pd.DataFrame], dataset: Dataset) -> list[pd.DataFrame]:
    """Return the rows that the dataset kept of the caller's training frame and any test frame."""
    numbers = row_numbers_by_part(dataset)
    return [frame.iloc[rows - 1] for frame, rows in zip(frames, numbers, strict=False)]


def with_texts(dataset: Dataset, cells: list[pd.DataFrame]) -> Dataset:
    """Return the dataset with its texts. A stored dataset holds none of the user's sentences."""
    texts = [texts_of(part, dataset.columns) for part in cells]
    return dataset if texts[0] is None else replace(dataset, texts=np.concatenate(texts))  # type: ignore[arg-type]


def user_table(
    cells: list[pd.DataFrame],
    dataset: Dataset,
    excluded: Iterable[Any],
    given_target: pd.Series | None = None,
    container: str = "frame",
) -> UserTable:
    """Return the dataset's rows as the user's own code takes them, without `excluded` columns.

    `cells` are the raw training rows and any test rows. With a `given_target`, they are the
    caller's DataFrames, and stay as they are. Otherwise they come from a file, and get dtypes.
    """
    matrices, is_given = _parts(dataset.X, dataset), given_target is not None
    features = {column.name: (index, column) for index, column in enumerate(dataset.columns)}
    excluded, columns = list(excluded), []
    for name in cells[0]:
        position, feature = features.get(tidy_name(name), (None, None))
        # A column that is no feature is used only if the test set has it too.
        if feature or (not is_listed(name, excluded) and is_listed(name, cells[-1])):
            columns.append(_user_column(cells[0][name], position, feature, is_given))
    if given_target is None:
        training = _from_file(columns, cells[0], matrices[0], dataset.columns)
        labels = np.array(dataset.labels)
    else:
        training = cells[0][[column["name"] for column in columns]]
        labels = _labels(given_target, dataset)
    tests = map(UserFrameBuilder(columns), zip(cells[1:], matrices[1:], strict=True))
    return UserTable([training, *tests], row_numbers_by_part(dataset), columns, labels, container)


def _parts(values: Array, dataset: Dataset) -> list[Array]:
    return np.split(values, [dataset.training_rows] if dataset.test_rows else [])


def _user_column(
    cells: pd.Series, position: int | None, feature: Column | None, as_given: bool
) -> UserColumn:
    """Describe one raw column. `feature` is its entry in the dataset, unless it was left out."""
    is_text, gaps, kind = holds_text(cells), [], feature.kind if feature else ""
    if kind == "text":  # The matrix holds only the length of free text.
        position = feature = None
    if is_text and as_given and (feature or cells.hasnans):
        gaps = sorted(set(MISSING) - set(cells[cells.isin(MISSING)]))
    elif not as_given and feature:
        is_text = feature.kind == "category" and not feature.decimal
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
        levels=feature.levels if feature else [],
        stand_ins=feature.stand_ins if feature else [],
    )


def _from_file(
    columns: list[UserColumn], cells: pd.DataFrame, matrix: Array, features: list[Column]
) -> pd.DataFrame:
    """Return a file's rows as a typed DataFrame, and record each dtype in `columns`."""
    values = UserFrameBuilder(columns)((cells, matrix))
    for column in columns:
        name, position = column["name"], column["position"]
        has_numeric_levels = column["kind"] == "category" and not column["is_text"]
        if has_numeric_levels or isinstance(cells[name].dtype, pd.CategoricalDtype):
            column["dtype"] = _as_category(values[name])
        elif values[name].dtype.kind == "f" and (values[name] % 1 == 0).all():
            column["dtype"] = np.dtype(
                bool if position is not None and features[position].boolean else np.int64
            )
        else:
            column["dtype"] = values[name].dtype
    return UserFrameBuilder(columns)((cells, matrix))


def _labels(target: pd.Series, dataset: Dataset) -> Array:
    """Return the classes as the user spelt them, or the cleaned labels if the order differs."""
    if not dataset.labels:
        return np.array([])
    firsts = np.unique(dataset.y[: len(target)], return_index=True)[1]
    given_labels = np.array(target.iloc[firsts].tolist())
    return (
        given_labels if (given_labels[:-1] < given_labels[1:]).all() else np.array(dataset.labels)
    )


def _as_category(values: pd.Series) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(sorted(map(int_if_whole, values.dropna().unique().tolist())))
