"""A table as readers see it, whatever it is written as."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tuneworth.core.wording import MISSING

_NUMERIC = re.compile(r"[<>+−-]? ?\d[\d,.]*(e[+-]?\d+)?($|[ %])")
# A name may break between its words, as in Random|Forest or max_|depth, and a long word anywhere.
_PIECE = re.compile(r"\S{0,15}?(?:[a-z](?=[A-Z][a-z])|[_/=](?=\S)|\S(?!\S))|\S{16}")


def pieces(word: str) -> list[str]:
    """Between which a line may break."""
    return _PIECE.findall(word)


@dataclass(frozen=True)
class Layout:
    """Every string is plain text, and is escaped on the way out."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    part: str = ""  # its task or dataset, in a table that has one layout for each

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers and so is aligned to the right."""
        columns = [[row[index] for row in self.rows] for index in range(len(self.header))]
        filled = [[cell for cell in column if cell not in ("", MISSING)] for column in columns]
        return [bool(cells) and all(map(_NUMERIC.match, cells)) for cells in filled]
