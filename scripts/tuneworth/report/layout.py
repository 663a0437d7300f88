"""A table as readers see it, whatever it is written as."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tuneworth.core.wording import MISSING

_NUMERIC = re.compile(r"[<>+−-]? ?\d[\d,.]*(e[+-]?\d+)?($|[ %])")


@dataclass(frozen=True)
class Layout:
    """Every string is plain text, and is escaped on the way out."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers and so is aligned to the right."""
        columns = [[row[index] for row in self.rows] for index in range(len(self.header))]
        filled = [[cell for cell in column if cell not in ("", MISSING)] for column in columns]
        return [bool(cells) and all(map(_NUMERIC.match, cells)) for cells in filled]
