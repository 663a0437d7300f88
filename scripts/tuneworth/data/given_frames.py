"""A caller's DataFrame, of pandas or of another library, as a file that a study can read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from tuneworth.data.cells import as_pandas, index_columns
from tuneworth.data.layout import is_listed
from tuneworth.store.files import atomic

_SAVED_AS_TEXT = ("mixed", "mixed-integer", "period", "interval", "categorical")


def given_frame(given: Any, named: Iterable[Any] = ()) -> pd.DataFrame:
    """With a column for each level of its index that holds times, or whose name is in `named`."""
    frame, named = as_pandas(given), list(named)
    if (names := frame.columns.map(str)).has_duplicates:
        raise ValueError(f"two columns are called {names[names.duplicated()][0]!r}.")
    levels = {
        name: cells.array
        for name, cells in index_columns(frame).items()
        if (cells.dtype.kind == "M" or is_listed(name, named)) and not is_listed(name, frame)
    }
    return frame.assign(**levels)


def save_frame(frame: pd.DataFrame, target: Any, path: Path) -> None:
    """The file's checksum tells a later call whether it has the same table."""
    frame = frame.rename(columns=str)
    for name, cells in frame.items():
        is_category = isinstance(cells.dtype, pd.CategoricalDtype)
        has_own_type = is_category and cells.cat.categories.dtype.kind in "iufb"
        if has_own_type and is_listed(name, [target]):
            continue  # its labels must return as they were given
        if pd.api.types.infer_dtype(cells) in _SAVED_AS_TEXT:
            frame[name] = cells.astype("str")
    with atomic(path) as draft:
        frame.to_parquet(draft, index=False)
