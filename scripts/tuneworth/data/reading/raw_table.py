"""A RawTable holds a table's cells as they were read, before their types are inferred."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

from tuneworth.data.summary import FileLayout


@dataclass
class RawTable:
    frame: pd.DataFrame  # indexed by the row numbers that a spreadsheet shows
    reading: FileLayout = field(default_factory=FileLayout)
    warnings: list[str] = field(default_factory=list)
    rows_left_out: Counter[str] = field(default_factory=Counter)  # by cause
    target_unit: str = ""

    @property
    def is_typed(self) -> bool:
        """Whether a column of text was meant as text. In a CSV, every column is text."""
        return self.reading.format is not None

    @property
    def point_is_usual(self) -> bool:
        """Whether 1.234 has a decimal point, unless other cells say otherwise."""
        return self.reading.separator != ";"

    def leave_out(self, rows: Collection[int], cause: str) -> None:
        if len(rows):
            self.frame = self.frame.drop(index=list(rows))
            self.rows_left_out[cause] += len(rows)
