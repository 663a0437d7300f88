"""Take the caller's X, y, groups and test set as they are given, and prepare them as a table."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from tuneworth.core.errors import UserError
from tuneworth.data.column_types.cells import array_as_frame, as_pandas
from tuneworth.data.limits import refuse_large_table
from tuneworth.data.reading.column_names import find_column, is_listed
from tuneworth.data.reading.given_frames import as_arrow, given_frame
from tuneworth.data.reading.raw_table import RawTable
from tuneworth.data.reading.readers import table_from_arrow


@dataclass(frozen=True, eq=False)
class CallerData:
    """The caller's data. Each list has the training set first, and then any test set."""

    given: list[pd.DataFrame]  # These are X as it was given, which the user's own code gets.
    frames: list[pd.DataFrame]  # These have ordinary dtypes, and the target and groups as columns.
    y: pd.Series
    target: str
    container: str  # X was a "frame", an "array", "sparse", or a "column" of texts.
    is_y_a_series: bool
    groups: np.ndarray | None = None
    group_column: str | None = None  # This is the name under which `groups` joined the frames.

    @classmethod
    def of(cls, X: Any, y: Any, groups: Any, test: Any, named: Iterable[Any]) -> Self:
        """Join the arguments of `decide`. `named` are the columns that its options refer to."""
        container, is_column = _container_of(X), np.ndim(y) == 0
        given = [_as_frame(X, container)]
        if (
            isinstance(y, list | tuple)
            and 0 < len(y) != len(given[0])
            and set(map(str, y)) <= set(map(str, given[0]))
        ):
            raise UserError(f"the target must be one column, not {y!r}. Run once for each.")
        if is_column and container != "frame":
            raise UserError(
                "X has no named columns, so give the target's values, as in decide(X, y)."
            )
        target = str(y) if is_column else _free_name(getattr(y, "name", None), "target", given[0])
        frames = [given_frame(given[0], [target, *named])]
        if not is_column:
            frames[0][target] = _as_column(y, len(given[0]), "y")
            _warn_if_reordered(y, given[0])
        if test is not None:
            X_test, y_test = test if isinstance(test, tuple) else (test, None)
            given.append(_as_frame(X_test, container))
            frames.append(given_frame(given[1], [target, *named]))
            if y_test is not None:
                frames[1][target] = _as_column(y_test, len(given[1]), "the y of `test`")
        by_name = {str(name): name for name in frames[0]}
        values = frames[0][by_name[find_column_as_given(target, by_name)]]
        data = cls(given, frames, values, target, container, is_column or isinstance(y, pd.Series))
        return data if groups is None else data._with_groups(groups)

    def _with_groups(self, groups: Any) -> Self:
        name = _free_name(getattr(groups, "name", None), "groups", self.frames[0])
        values = _as_column(groups, len(self.y), "`groups`")
        frames = [self.frames[0].assign(**{name: values})]
        # The test set's groups are unknown, so each of its rows is a group of its own.
        frames += [frame.assign(**{name: np.nan}) for frame in self.frames[1:]]
        return replace(self, frames=frames, groups=np.asarray(values), group_column=name)

    def with_weights(self, weights: Any) -> tuple[Self, str]:
        """Return the data with the weights as a column, and that column's name."""
        if len(self.frames) > 1:
            raise UserError("with `test`, the weights must be a column of both sets. Name it.")
        name = _free_name(getattr(weights, "name", None), "weight", self.frames[0])
        frame = self.frames[0].assign(**{name: _as_column(weights, len(self.y), "`weight`")})
        return replace(self, frames=[frame]), name

    def arrow_tables(self) -> list[pa.Table]:
        return [as_arrow(frame, self.target) for frame in self.frames]

    def tables(self) -> list[RawTable]:
        return [table_from_arrow(table, "DataFrame") for table in self.arrow_tables()]

    @property
    def categorical(self) -> list[str]:
        """The features whose dtype marks them as categories, even if their values are numbers."""
        names = map(str, self.frames[0].select_dtypes("category"))
        return [name for name in names if not is_listed(name, [self.target, self.group_column])]


def _warn_if_reordered(y: Any, X: pd.DataFrame) -> None:
    if isinstance(y, pd.Series) and not y.index.equals(X.index) and y.index.isin(X.index).all():
        warnings.warn(
            "y has the index of X in another order. The rows are matched by position, as in "
            "scikit-learn. To match them by index, give y.loc[X.index].",
            stacklevel=6,
        )


def find_column_as_given(name: str, columns: Iterable[str]) -> str:
    """Return the column that a name refers to, in the frame's own spelling."""
    spellings = {column.strip(): column for column in columns}
    return spellings[find_column(name, spellings, "target")]


def _container_of(X: Any) -> str:
    if sparse.issparse(X):
        return "sparse"
    if isinstance(X, np.ndarray | list | tuple | pd.Series) and np.ndim(X) == 1:
        return "column"
    return "array" if isinstance(X, np.ndarray | list | tuple) else "frame"


def _as_frame(X: Any, container: str) -> pd.DataFrame:
    if len(shape := getattr(X, "shape", ())) == 2:
        refuse_large_table(*shape)
    # A shallow copy keeps the caller's later changes out of the answer's page.
    return as_pandas(X).copy(deep=False) if container == "frame" else array_as_frame(X)


def _free_name(own: Any, usual: str, frame: pd.DataFrame) -> str:
    """Return an array's own name, or else a usual one, such that no column has it."""
    name = own if isinstance(own, str) and own.strip() and not is_listed(own, frame) else usual
    while is_listed(name, frame):
        name += "_"
    return name


def _as_column(values: Any, rows: int, what: str) -> Any:
    """Return one value for each row, matched by position as scikit-learn does."""
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if isinstance(values, pd.DataFrame) and values.shape[1] == 1:
        values = values.iloc[:, 0]
    if not isinstance(values, pd.Series | pd.Categorical | pd.Index):
        values = np.asarray(values, dtype=object if isinstance(values, list | tuple) else None)
        values = values[:, 0] if values.ndim == 2 and values.shape[1] == 1 else values
    if values.shape != (rows,):
        raise UserError(
            f"{what} must be one column with a value for each of the {rows:,} rows, but its "
            f"shape is {values.shape}. To predict several columns, run once for each."
        )
    return given_frame(pd.DataFrame({"values": values}).infer_objects())["values"].array
