"""A dataset's rows as the user's own model takes them: in the user's columns, order and dtypes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import UserColumn


@dataclass(frozen=True)
class UserTable:
    parts: list[pd.DataFrame]  # the training rows, and then any of a test table
    row_numbers: list[Array]  # of each part
    columns: list[UserColumn]
    labels: Array  # the classes, as the user spells them
    # The first steps of the user's pipeline, by the rows that they were fitted on in this process.
    fitted_steps: dict[tuple[str, int], Any] = field(default_factory=dict)

    @property
    def is_given(self) -> bool:
        """True for the caller's DataFrame, and false for the values read from a file."""
        return self.columns[0]["as_given"]

    @property
    def left_out(self) -> list[Any]:
        """The columns that the dataset's matrix lacks, as it does the words of free text."""
        return [column["name"] for column in self.columns if column["position"] is None]

    @property
    def free_texts(self) -> list[Any]:
        return [column["name"] for column in self.columns if column["kind"] == "text"]

    def rows(self, dataset: Dataset, rows: Array) -> pd.DataFrame:
        """`dataset` may be a sample of the whole one. Its `rows` are all of one part."""
        assert dataset.row_numbers is not None
        part = int(rows[0] >= dataset.training_rows)
        positions = np.searchsorted(self.row_numbers[part], dataset.row_numbers[rows])
        return self.parts[part].iloc[positions]

    def without_left_out(self) -> "UserTable":
        parts = [part.drop(columns=self.left_out) for part in self.parts]
        columns = [column for column in self.columns if column["position"] is not None]
        return UserTable(parts, self.row_numbers, columns, self.labels)
