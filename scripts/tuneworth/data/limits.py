"""These are the limits on the size of a table."""

from tuneworth.core.errors import UserError

MIN_ROWS = 20
# One-hot encoding merges the rarer levels beyond this number into one column.
MAX_LEVELS = 50
MAXIMUM = {
    "bytes": 8_000_000_000,
    "rows": 10_000_000,
    "columns": 20_000,
    "cells": 500_000_000,
    "levels": 100_000,
    "classes": 1_000,
}


def refuse_above_limit(
    count: int, unit: str, subject: str, remedy: str = "Use a part of it."
) -> None:
    """Raise a UserError if `count` exceeds the limit for `unit`, which is a key of `MAXIMUM`."""
    if count > MAXIMUM[unit]:
        raise UserError(f"{subject} has more than the limit of {MAXIMUM[unit]:,} {unit}. {remedy}")


def refuse_large_table(rows: int, columns: int) -> None:
    """Raise a UserError if a table has too many rows, columns or cells."""
    for count, unit in ((rows, "rows"), (columns, "columns"), (rows * columns, "cells")):
        refuse_above_limit(count, unit, "the table")


def refuse_few_rows(count: int, condition: str) -> None:
    """Raise a UserError if too few rows meet a condition, such as "have a target"."""
    if count < MIN_ROWS:
        raise UserError(f"only {count} rows {condition}. A study needs {MIN_ROWS}.")
