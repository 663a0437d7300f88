"""New rows as the DataFrame that the user's own model was fitted on: its columns and its dtypes.

A saved model carries this file's text, so that it works where tuneworth is not installed. It may
therefore import only the standard library, numpy and pandas.
"""

import unicodedata
from contextlib import suppress
from pathlib import Path
from typing import Any, TypedDict

import numpy as np
import pandas as pd

WITH_CELLS = "cells and columns"  # the first step of a saved model that takes both
CellsAndMatrix = tuple[pd.DataFrame, Any]  # raw cells, and the matrix that they were read as


class UserColumn(TypedDict):
    name: Any
    dtype: Any  # None for whichever its values have
    is_text: bool
    as_given: bool  # the model was fitted on the caller's cells, and not on values read from them
    gaps: list[str]  # the words that stand for a missing cell in text that is taken as it is
    position: int | None  # in the matrix, unless the column was left out
    kind: str  # of its values there: category, number, date, duration or text
    levels: list[Any]
    stand_ins: list[float]  # such as -999, which are gaps in the matrix


class UserFrameBuilder:
    """A column that was left out may be absent. A model that does need it says so itself."""

    def __init__(self, columns: list[UserColumn], source: str | None = None) -> None:
        self.columns, self.source = columns, source or Path(__file__).read_text("utf-8")

    def __repr__(self) -> str:
        return f"<frame of {len(self.columns)} columns>"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickled as source text, as the reader of cells is."""
        held = {"__name__": "frames", "source": self.source, "columns": self.columns}
        return eval, ("exec(source, globals()) or UserFrameBuilder(columns, source)", held)

    def __call__(self, read: CellsAndMatrix) -> pd.DataFrame:
        cells, matrix = read
        by_name = {_loosely(name): one for name, one in cells.items()} | dict(cells.items())
        typed = {}
        for column in self.columns:
            if (
                found := by_name.get(column["name"], by_name.get(_loosely(column["name"])))
            ) is None:
                continue
            values = None if column["position"] is None else matrix[:, column["position"]]
            plain = found.reset_index(drop=True)
            typed[column["name"]] = _cast(_typed(plain, values, column), column["dtype"])
        return pd.DataFrame(typed).set_axis(cells.index)


def _loosely(name: Any) -> str:
    return unicodedata.normalize("NFC", str(name)).strip().casefold()


def holds_text(cells: pd.Series) -> bool:
    is_category = isinstance(cells.dtype, pd.CategoricalDtype)
    return bool(
        pd.api.types.infer_dtype(cells.cat.categories if is_category else cells) == "string"
    )


def _typed(cells: pd.Series, values: Any, column: UserColumn) -> pd.Series:
    if holds_text(cells) == column["is_text"] and (column["as_given"] or values is None):
        return cells.mask(cells.isin(column["gaps"])) if column["gaps"] else cells
    if values is None:
        return cells if column["is_text"] else pd.to_numeric(cells, errors="coerce")
    typed = _from_values(cells, pd.Series(values), column)
    if column["kind"] != "number" or not (column["as_given"] or column["stand_ins"]):
        return typed
    # The user's model gets the numbers that we take for gaps.
    numbers = pd.to_numeric(cells, errors="coerce")
    return typed.fillna(numbers.where(numbers.isin(column["stand_ins"]) | column["as_given"]))


def _from_values(cells: pd.Series, values: pd.Series, column: UserColumn) -> pd.Series:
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
    """Without losing a value: an unseen level joins the categories, and 1.5 stays a fraction."""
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
