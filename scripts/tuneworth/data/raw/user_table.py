"""A UserTable holds a dataset's rows with the user's own columns, column order and dtypes."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import UserColumn


@dataclass(frozen=True)
class UserTable:
    parts: list[pd.DataFrame]  # These are the training rows, and then any test set.
    row_numbers: list[Array]  # These number the rows of each part.
    columns: list[UserColumn]
    labels: Array  # These are the classes, as the user spells them.
    container: str = "frame"  # The caller gave a "frame", an "array", "sparse" or a "column".
    # A worker keeps the fitted first steps of the user's pipeline here, by their training rows.
    fitted_steps: dict[tuple[str, int], Any] = field(default_factory=dict)

    @property
    def is_given(self) -> bool:
        """This is true if the rows are the caller's own, and were not read from a file."""
        return self.columns[0]["as_given"]

    @property
    def names(self) -> list[Any]:
        return [column["name"] for column in self.columns]

    @property
    def left_out(self) -> list[Any]:
        """These are the columns that the dataset's matrix lacks, such as IDs and free text."""
        return [column["name"] for column in self.columns if column["position"] is None]

    @property
    def free_texts(self) -> list[Any]:
        return [column["name"] for column in self.columns if column["kind"] == "text"]

    def rows(self, dataset: Dataset, rows: Array) -> pd.DataFrame:
        """Return these rows of the dataset, which may be a sample. They must be of one part."""
        assert dataset.row_numbers is not None
        part = int(rows[0] >= dataset.training_rows)
        positions = np.searchsorted(self.row_numbers[part], dataset.row_numbers[rows])
        return self.parts[part].iloc[positions]

    def with_columns(self, new_names: dict[Any, Any]) -> Self:
        """Return only the columns named by the keys, in that order, renamed to the values."""
        by_name = dict(zip(self.names, self.columns, strict=True))
        columns = [UserColumn(**{**by_name[old], "name": new}) for old, new in new_names.items()]  # type: ignore[typeddict-item]
        parts = [part[list(new_names)].rename(columns=new_names) for part in self.parts]
        return replace(self, parts=parts, columns=columns, fitted_steps={})

    def without_left_out(self) -> Self:
        return self.with_columns({name: name for name in self.names if name not in self.left_out})
