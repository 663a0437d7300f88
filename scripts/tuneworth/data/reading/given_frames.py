"""These functions convert a caller's DataFrame, from any library, to ordinary pandas dtypes."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from tuneworth.data.column_types.cells import EXACT_BELOW, as_pandas, index_columns
from tuneworth.data.reading.column_names import is_listed

_NUMBERS = ("integer", "integer-na", "floating", "mixed-integer-float", "decimal")
_TIMES = ("date", "datetime", "datetime64", "time", "timedelta", "timedelta64")
_READABLE_OBJECTS = ("string", "bytes", "boolean", "empty", *_TIMES)


def given_frame(given: Any, named: Iterable[Any] = ()) -> pd.DataFrame:
    """Return the caller's table as a pandas DataFrame of ordinary dtypes, without its `attrs`.

    A level of the index becomes a column if it holds times, or if its name is in `named`.
    """
    frame, named = (
        pd.DataFrame(as_pandas(given)),
        [name for entry in named for name in np.ravel(entry)],
    )
    if (names := frame.columns.map(str)).has_duplicates:
        raise ValueError(f"two columns are called {names[names.duplicated()][0]!r}.")
    for position, (_, cells) in enumerate(list(frame.items())):
        if (ordinary := _with_ordinary_dtype(cells)) is not cells:
            frame.isetitem(position, ordinary.array)
    levels = {
        name: cells.array
        for name, cells in index_columns(frame).items()
        if (cells.dtype.kind == "M" or is_listed(name, named)) and not is_listed(name, frame)
    }
    return frame.assign(**levels)


def _with_ordinary_dtype(cells: pd.Series) -> pd.Series:
    """Return dense numbers, times, booleans or categories. Any other value becomes its text."""
    if isinstance(cells.dtype, pd.SparseDtype):
        cells = pd.Series(np.asarray(cells), cells.index, name=cells.name)
    if cells.dtype.kind == "c":
        raise ValueError(
            f"column {cells.name!r} holds complex numbers. Give its real and imaginary parts as "
            "two columns."
        )
    if cells.dtype in (np.float16, np.longdouble):
        return cells.astype(np.float64)
    if isinstance(cells.dtype, pd.PeriodDtype | pd.IntervalDtype):
        return cells.astype("str")
    if cells.dtype != object:
        return cells
    if (kind := pd.api.types.infer_dtype(cells.dropna())) in _NUMBERS:
        return _as_numbers(cells, kind)
    return cells if kind in _READABLE_OBJECTS else cells.astype("str")


def _as_numbers(objects: pd.Series, kind: str) -> pd.Series:
    """Return Python's numbers as integers or floats, or as text if floats would merge them."""
    present = objects.dropna()
    if kind == "integer" and present.map(int).abs().max() < 2**63:
        return objects
    floats = objects.where(objects.notna(), np.nan).astype(np.float64)
    is_rounded = floats.abs().max() >= EXACT_BELOW and floats.nunique() < present.nunique()
    return objects.astype("str") if is_rounded else floats


def as_arrow(frame: pd.DataFrame, target: Any) -> pa.Table:
    """Return the result of `given_frame` with the types that it would have in a Parquet file."""
    frame = frame.rename(columns=str)
    for name, cells in frame.select_dtypes("category").items():
        # A target's numbers or booleans must come back as they were given.
        if not (cells.cat.categories.dtype.kind in "iufb" and is_listed(name, [target])):
            frame[name] = cells.astype("str")
    return pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
