"""A RawTable holds a table's cells as they were read, before their types are inferred."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field

import pandas as pd

from tuneworth.data.summary import FileLayout


@dataclass
class RawTable:
    """A RawTable also collects the warnings and the dropped rows while it is prepared."""

    frame: pd.DataFrame  # Its index holds the row numbers that a spreadsheet would show.
    reading: FileLayout = field(default_factory=FileLayout)
    warnings: list[str] = field(default_factory=list)
    rows_left_out: Counter[str] = field(default_factory=Counter)  # This counts them by reason.
    target_unit: str = ""

    @property
    def is_typed(self) -> bool:
        """This is true if the format has column types, unlike CSV, in which all cells are text."""
        return self.reading.format is not None

    @property
    def point_is_usual(self) -> bool:
        """This is true if 1.234 has a decimal point by default, as it has unless ";" separates."""
        return self.reading.separator != ";"

    def leave_out(self, rows: Collection[int], cause: str) -> None:
        """Drop these rows, and count them under this cause."""
        if len(rows):
            self.frame = self.frame.drop(index=list(rows))
            self.rows_left_out[cause] += len(rows)
