"""This module defines a formatted table, which can be written as HTML, Markdown or LaTeX."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tuneworth.core.wording import MISSING
from tuneworth.report.cell_order import cell_value

# A name may break between its words, as in Random|Forest or max_|depth, and a long word anywhere.
_PIECE = re.compile(r"\S{0,15}?(?:[a-z](?=[A-Z][a-z])|[_/=](?=\S)|\S(?!\S))|\S{16}")


def split_at_breaks(text: str) -> list[str]:
    """Split text into the pieces between which a line may break."""
    return _PIECE.findall(text)


@dataclass(frozen=True)
class Layout:
    """A formatted table has a title, notes, and cells that are already text for readers.

    Every string is plain text. The code that writes HTML, Markdown or LaTeX escapes it.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    part: str = ""  # This names the task or dataset, if a table is split into one part for each.
    in_csv: bool = True  # If false, this part of a table has values that its CSV file lacks.

    @property
    def numeric(self) -> list[bool]:
        """Return for each column whether it holds numbers, and so is aligned to the right."""
        columns = [[row[index] for row in self.rows] for index in range(len(self.header))]
        filled = [[cell for cell in column if cell not in ("", MISSING)] for column in columns]
        return [bool(cells) and all(map(cell_value, cells)) for cells in filled]
