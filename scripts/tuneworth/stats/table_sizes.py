"""This module defines the ranges of table sizes for which advice is given.

Tuning behaves differently on very small tables. For example, LightGBM's default cannot split fewer
than 40 training rows, so any search gains a lot there. The headlines leave such tables out.
"""

from tuneworth.core.struct import Struct


class SizeRange(Struct):
    """A size range has the fewest and the most rows of its tables. None means no upper limit."""

    fewest_rows: int = 0
    most_rows: int | None = None

    def holds(self, rows: float) -> bool:
        """Return whether a table with this many rows lies in the range."""
        return self.fewest_rows <= rows and (self.most_rows is None or rows <= self.most_rows)

    @property
    def phrase(self) -> str:
        """This describes the range so that it can follow “tables of”, as in “under 300 rows”."""
        if self.most_rows is None:
            return f"{self.fewest_rows:,} rows or more" if self.fewest_rows else "any size"
        if not self.fewest_rows:
            return f"under {self.most_rows + 1:,} rows"
        return f"{self.fewest_rows:,} to {self.most_rows:,} rows"


ANY_SIZE = SizeRange()
SMALL = SizeRange(most_rows=299)
MEDIUM = SizeRange(fewest_rows=300, most_rows=1999)
LARGE = SizeRange(fewest_rows=2000)
SIZE_RANGES = (SMALL, MEDIUM, LARGE)  # Every table lies in exactly one of these.
HEADLINE_SIZE = SizeRange(fewest_rows=MEDIUM.fewest_rows)


def size_range_of(rows: float) -> SizeRange:
    """Return the one of SIZE_RANGES that holds a table with this many rows."""
    return next(size for size in SIZE_RANGES if size.holds(rows))
