"""The largest and smallest tables that are accepted."""

from tuneworth.core.errors import UserError

MIN_ROWS = 20
# A category's rarer levels share one column, so that no table explodes in width.
MAX_LEVELS = 50
MAXIMUM = {
    "bytes": 8_000_000_000,
    "rows": 10_000_000,
    "columns": 20_000,
    "cells": 500_000_000,
    "levels": 100_000,
    "classes": 1_000,
}


def refuse_above_limit(count: int, unit: str, what: str, remedy: str = "Use a part of it.") -> None:
    if count > MAXIMUM[unit]:
        raise UserError(f"{what} has more than the limit of {MAXIMUM[unit]:,} {unit}. {remedy}")


def refuse_large_table(rows: int, columns: int) -> None:
    for count, unit in ((rows, "rows"), (columns, "columns"), (rows * columns, "cells")):
        refuse_above_limit(count, unit, "the table")


def refuse_few_rows(count: int, that: str) -> None:
    if count < MIN_ROWS:
        raise UserError(f"only {count} rows {that}. A study needs {MIN_ROWS}.")
