"""These records describe a prepared dataset and how it was read. They make up summary.json."""

import codecs
from collections import defaultdict
from typing import Any, Literal

from tuneworth.core.interface import Interface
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
    **{reason: f"mix {kind}" for kind, reason in MIXES.items()},
}


class Column(Struct):
    """A Column describes one feature, and how to encode new rows in the same way."""

    name: str = ""
    kind: Literal["number", "category", "date", "text"]
    levels: list[Any] = []
    # This is the decimal mark, if the cells are numbers or numeric codes.
    decimal: str | None = None
    # pandas reads an integer such as 1.100, with a point between the thousands, as 1.1. If training
    # saw such integers, a new value below this limit, or with a fraction, has been misread so.
    misread_below: float | None = None
    boolean: bool = False
    duration: bool = False
    day_first: bool = False
    # This is true if `day_first` is known, as it is from a date such as 31/01/2024.
    shows_day_order: bool = False
    part_of: str = ""  # For a calendar feature, this names its date column.
    missing: list[str] = []  # These are the user's own spellings of a missing value.
    unit: str = ""  # This is the unit after the numbers, such as "bhp" in 88.7 bhp.
    # This is the currency sign. An amount in another currency counts as missing.
    currency: str = ""
    stand_ins: list[float] = []  # These sentinel values, such as -999, count as missing.
    # If this names a column, the feature is 1 where that column has the sentinel value, and else 0.
    marker_of: str = ""

    @property
    def source(self) -> str:
        """This is the name of the table's column that the feature is read from."""
        return self.marker_of or self.name


class FileLayout(Struct):
    """A FileLayout records the format, encoding, separator and header row of a file."""

    format: str | None = None  # This is set only for formats whose columns have types.
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header_row: int | None = None

    def describe_encoding(self, interface: Interface = Interface.COMMAND) -> str:
        """Return a sentence that names the file's encoding, or "" if that is UTF-8."""
        if codecs.lookup(self.encoding or "utf-8").name in ("utf-8", "utf-8-sig"):
            return ""
        return (
            f"The file was read as {self.encoding}. If letters or currency signs look wrong, name "
            f"its encoding with {interface.option('encoding')}."
        )


class SplitOptimism(Struct):
    """This compares a quick model's score under a random split and under a split by one column."""

    splitter: str
    column: str
    metric: str
    at_random: float
    cautious: float  # This is the score under the split by the column.

    @property
    def gap(self) -> float:
        """This is the optimistic bias of the random split."""
        return self.at_random - self.cautious

    @property
    def held_out(self) -> str:
        """This phrase says what is new about the test rows, as in: a new “patient”."""
        return f"a {'later' if self.splitter == TIME else 'new'} “{self.column}”"


class PreparationNotes(Struct):
    """These notes record what was left out, chosen or noticed while a dataset was prepared."""

    name: str = ""
    checksum: str = ""
    target: str = ""
    target_unit: str = ""
    rows_left_out: dict[str, int] = {}  # This counts the rows by the reason for leaving them out.
    left_out: dict[str, str] = {}  # This gives the reason for leaving out each column.
    # This has an entry for each column that is held out because it leaks.
    optimism: list[SplitOptimism] = []
    copies: int = 0  # This many duplicate rows are kept on the same side as their originals.
    reading: FileLayout = FileLayout()
    warnings: list[str] = []

    def describe_split(self, interface: Interface = Interface.COMMAND) -> str:
        """Say why the rows are not split at random and how to undo that, or return ""."""
        if self.optimism:
            text = self._describe_leaks()
            overrides = {leak.splitter: NONE for leak in self.optimism}
        elif self.copies:
            text = f"{self.copies:,} rows are duplicates, and stay with their originals in splits."
            overrides = {"duplicates": "keep"}
        else:
            return ""
        verb = "set" if interface == Interface.CONFIG else "use"
        options = (interface.option(key, value) for key, value in overrides.items())
        separator = " " if interface == Interface.COMMAND else " and "
        return f"{text} To split at random, {verb} {separator.join(options)}."

    def _describe_leaks(self) -> str:
        first, *others = self.optimism
        rows = listed(leak.held_out for leak in self.optimism)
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
        """Return the names of the columns that have no use at all, grouped by reason."""
        by_reason = defaultdict(list)
        for name, reason in self.left_out.items():
            if reason not in (IS_GROUP, IS_WEIGHT):
                by_reason[reason.partition(" (")[0]].append(f"“{name}”")
        phrases = []
        for reason, names in by_reason.items():
            wording = _PLURAL_REASONS.get(reason, reason) if len(names) > 1 else reason
            phrases.append(f"{', '.join(names)} ({wording})")
        return "; ".join(phrases)

    def describe_column_roles(self) -> str:
        """Return a sentence each on the columns that give the groups and the weights, if any."""
        groups, weights = (
            listed(f"“{name}”" for name, reason in self.left_out.items() if reason == role)
            for role in (IS_GROUP, IS_WEIGHT)
        )
        sentences = [
            groups and f"The rows are grouped by {groups} for splitting.",
            weights and f"The rows are weighted by {weights}.",
        ]
        return " ".join(filter(None, sentences))

    def describe_rows_left_out(self) -> str:
        """Return the number of rows that were left out for each reason."""
        return ", ".join(f"{count:,} {cause}" for cause, count in self.rows_left_out.items())


class DatasetSummary(PreparationNotes):
    """A DatasetSummary adds the dataset's size, columns, classes and split to the notes."""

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
    test_rows: int = 0  # This many of `rows` come from the test file.

    @property
    def training_rows(self) -> int:
        return self.rows - self.test_rows
