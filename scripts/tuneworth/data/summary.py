"""summary.json: what a prepared dataset holds, and what was noticed while it was read."""

import codecs
from collections import defaultdict
from typing import Any, Literal

from tuneworth.core.struct import Struct, Task
from tuneworth.core.wording import listed, number
from tuneworth.data.settings import NONE, RANDOM, TIME

# These are the reasons for leaving a column out. Each follows the column's name.
LISTED_UNDER_DROP = "listed under `drop`"
IS_EMPTY = "is empty"
IS_CONSTANT = "has a single value"
IS_IDENTIFIER = "looks like an identifier"
IS_GROUP = "is the `group`, which decides the splits"
IS_WEIGHT = "is the `weight`"
MIXES = {"units": "mixes units", "currencies": "mixes currencies"}
_PLURAL_REASONS = {
    IS_EMPTY: "are empty",
    IS_CONSTANT: "each have a single value",
    IS_IDENTIFIER: "look like identifiers",
    IS_GROUP: "are the `group` columns, which decide the splits",
    **{reason: f"mix {kind}" for kind, reason in MIXES.items()},
}


class Column(Struct):
    name: str = ""
    kind: Literal["number", "category", "date", "text"]
    levels: list[Any] = []
    decimal: str | None = None  # the mark, where the cells are numbers, even as a category's codes
    # For whole numbers with points between the thousands, which pandas reads 1,000 times too small:
    # a number below this limit, or one with a fraction, has been misread so.
    misread_below: float | None = None
    boolean: bool = False
    duration: bool = False
    day_first: bool = False
    shows_day_order: bool = False  # some dates are written like 31/01/2024, so `day_first` is known
    part_of: str = ""  # for a calendar feature, its date column
    missing: list[str] = []  # the user's own spellings
    unit: str = ""  # it follows the numbers, as in 88.7 bhp
    currency: str = ""  # the sign of its amounts. An amount with another sign counts as missing
    stand_ins: list[float] = []  # numbers such as -999, which count as missing
    marker_of: str = ""  # it is then 1 where that column has one of `stand_ins`, and otherwise 0

    @property
    def source(self) -> str:
        """The file's column that it is read from."""
        return self.marker_of or self.name


class FileLayout(Struct):
    """What was found out about a file's layout."""

    format: str | None = None  # of a file whose columns have types
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None

    def describe_encoding(self) -> str:
        """Return a sentence that names the file's encoding, or "" if that is UTF-8."""
        if codecs.lookup(self.encoding or "utf-8").name in ("utf-8", "utf-8-sig"):
            return ""
        return (
            f"The file was read as {self.encoding}. If letters or currency signs look wrong, name "
            "its encoding with --encoding."
        )


class SplitOptimism(Struct):
    """A quick model's scores under a random split, which flatters it, and under a cautious one."""

    splitter: str
    column: str
    metric: str
    at_random: float
    cautious: float

    @property
    def gap(self) -> float:
        return self.at_random - self.cautious

    @property
    def held_out(self) -> str:
        return f"a {'later' if self.splitter == TIME else 'new'} “{self.column}”"


class PreparationNotes(Struct):
    name: str = ""
    checksum: str = ""
    target: str = ""
    target_unit: str = ""
    rows_left_out: dict[str, int] = {}  # by cause
    left_out: dict[str, str] = {}  # columns, and why
    optimism: list[SplitOptimism] = []  # one for each column that leaks, and is held out
    copies: int = 0  # rows that repeat an earlier one, and are kept with it
    reading: FileLayout = FileLayout()
    warnings: list[str] = []

    def describe_split(self, in_config: bool = False) -> str:
        """Why rows are not split at random, and what undoes that. Empty if there is no reason."""
        if self.optimism:
            text = self._describe_leaks()
            undoing = {one.splitter: NONE for one in self.optimism}
        elif self.copies:
            text = f"{self.copies:,} rows are copies of others, and stay with them in every split."
            undoing = {"duplicates": "keep"}
        else:
            return ""
        if in_config:
            how = "set " + " and ".join(f"`{key}: {value}`" for key, value in undoing.items())
        else:
            how = "use " + " ".join(f"--{key} {value}" for key, value in undoing.items())
        return f"{text} To split at random, {how}."

    def _describe_leaks(self) -> str:
        first, *others = self.optimism
        rows = listed(one.held_out for one in self.optimism)
        tested = f"with {first.held_out} alone" if others else "on those"
        text = (
            f"Scores are for rows with {rows}, since a random split is optimistic: a quick model's "
            f"{first.metric} is {number(first.cautious)} {tested}, and {number(first.at_random)} "
            "at random."
        )
        for other in others:
            text += f" With {other.held_out} alone it is {number(other.cautious)}."
        return text

    def describe_columns_left_out(self) -> str:
        """Return the names of the columns that were left out, grouped by reason."""
        by_reason = defaultdict(list)
        for name, reason in self.left_out.items():
            by_reason[reason.partition(" (")[0]].append(f"“{name}”")
        phrases = []
        for reason, names in by_reason.items():
            wording = _PLURAL_REASONS.get(reason, reason) if len(names) > 1 else reason
            phrases.append(f"{', '.join(names)} ({wording})")
        return "; ".join(phrases)

    def describe_rows_left_out(self) -> str:
        return ", ".join(f"{count:,} {cause}" for cause, count in self.rows_left_out.items())


class DatasetSummary(PreparationNotes):
    task: Task
    rows: int
    features: int
    columns: list[Column]
    labels: list[Any]
    class_counts: list[int]
    positive: int | None
    stratify: bool
    splitter: str = RANDOM
    gap: float = 0
    test_rows: int = 0  # of `rows`, those of the test file

    @property
    def training_rows(self) -> int:
        return self.rows - self.test_rows
