"""This module gives new rows the columns and dtypes that the user's own model was fitted on.

A saved model carries this file's text, so that it works where tuneworth is not installed. It may
therefore import only the standard library, numpy and pandas.
"""

import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pandas as pd

# A saved model's first step has this name if it outputs both the raw cells and the matrix.
WITH_CELLS = "cells and columns"
CellsAndMatrix = tuple[pd.DataFrame, Any]  # These are the raw cells and their encoded matrix.


class UserColumn(TypedDict):
    """This describes a column that the user's model takes. Saved models store these keys."""

    name: Any
    dtype: Any  # If this is None, the dtype is inferred from the values.
    is_text: bool
    # This is true if the model was fitted on the caller's own cells, and not on parsed values.
    as_given: bool
    # These spellings become missing values in text that is otherwise left unchanged.
    gaps: list[str]
    position: int | None  # This is its index in the matrix, or None if it was left out.
    kind: str  # This is "category", "number", "date", "duration" or "text".
    levels: list[Any]
    stand_ins: list[float]  # These sentinel values, such as -999, are NaN in the matrix.


class UserFrameBuilder:
    """This callable builds the DataFrame that the user's model takes from cells and their matrix.

    It skips a column that is absent. A model that needs that column raises its own error.
    """

    def __init__(self, columns: list[UserColumn], source: str | None = None) -> None:
        self.columns, self.source = columns, source or Path(__file__).read_text("utf-8")

    def __repr__(self) -> str:
        return f"<frame of {len(self.columns)} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the object as source text, as `PortableReader` does."""
        namespace = {"__name__": "frames", "source": self.source, "columns": self.columns}
        return eval, ("exec(source, globals()) or UserFrameBuilder(columns, source)", namespace)

    def __call__(self, cells_and_matrix: CellsAndMatrix) -> pd.DataFrame:
        cells, matrix = cells_and_matrix
        by_name = {
            _normalize_name(name): column_cells for name, column_cells in cells.items()
        } | dict(cells.items())
        typed = {}
        for column in self.columns:
            if (
                found := by_name.get(column["name"], by_name.get(_normalize_name(column["name"])))
            ) is None:
                continue
            values = None if column["position"] is None else matrix[:, column["position"]]
            unindexed = found.reset_index(drop=True)
            typed[column["name"]] = _cast(
                _column_values(unindexed, values, column), column["dtype"]
            )
        return pd.DataFrame(typed).set_axis(cells.index)


def _normalize_name(name: Any) -> str:
    return unicodedata.normalize("NFC", str(name)).strip().casefold()


def holds_text(cells: pd.Series) -> bool:
    """Return whether a column's values, or its categories, are strings."""
    is_category = isinstance(cells.dtype, pd.CategoricalDtype)
    return bool(
        pd.api.types.infer_dtype(cells.cat.categories if is_category else cells) == "string"
    )


def _column_values(cells: pd.Series, values: Any, column: UserColumn) -> pd.Series:
    """Return a column as the model saw it in training, from its cells or its encoded values."""
    if holds_text(cells) == column["is_text"] and (column["as_given"] or values is None):
        return cells.mask(cells.isin(column["gaps"])) if column["gaps"] else cells
    if values is None:
        return cells if column["is_text"] else pd.to_numeric(cells, errors="coerce")
    typed = _decode(cells, pd.Series(values), column)
    if column["kind"] != "number" or not (column["as_given"] or column["stand_ins"]):
        return typed
    # The user's model gets the sentinel values themselves, which the matrix holds as NaN.
    numbers = pd.to_numeric(cells, errors="coerce")
    return typed.fillna(numbers.where(numbers.isin(column["stand_ins"]) | column["as_given"]))


def _decode(cells: pd.Series, values: pd.Series, column: UserColumn) -> pd.Series:
    """Convert a column of the matrix back to its levels, numbers, durations or dates."""
    if column["kind"] == "category":
        unseen = cells.astype("str").str.strip()
        unseen = unseen if column["is_text"] else pd.to_numeric(unseen, errors="coerce")
        levels = values.map(dict(enumerate(column["levels"]))).astype(object)
        levels = levels.mask(values < 0, unseen).infer_objects()
        return levels if column["is_text"] else pd.to_numeric(levels, errors="coerce")
    if column["kind"] == "number":
        return values
    span = pd.to_timedelta((values * 86_400_000).round(), unit="ms")
    if column["kind"] == "duration":
        return span
    zone = getattr(column["dtype"], "tz", None)
    return (pd.Timestamp(0, unit="ms", tz="UTC") + span).dt.tz_convert(zone)


def _cast(cells: pd.Series, dtype: Any) -> pd.Series:
    """Cast without losing a value: an unseen level joins the categories, and 1.5 stays 1.5."""
    if dtype is None:
        return cells
    if isinstance(dtype, pd.CategoricalDtype):
        cells = _cast(pd.Series(np.asarray(cells)), dtype.categories.dtype)
        unseen = pd.Index(cells.dropna().unique()).difference(dtype.categories, sort=False)
        levels = dtype.categories.append(unseen) if len(unseen) else dtype.categories
        return cells.astype(pd.CategoricalDtype(levels, dtype.ordered))
    with suppress(ValueError, TypeError):
        cast = cells.astype(dtype)
        if dtype.kind not in "iub" or (cast == cells)[cast.notna()].all():
            return cast
    return cells
