"""This module has the options that say how to read a table, and inspects a table with them."""

import argparse
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tuneworth.cli.single_options import YesOrNoOnce
from tuneworth.core.errors import UserError
from tuneworth.core.validation import checked
from tuneworth.data.settings import GROUP, DatasetOptions
from tuneworth.sources.summaries import TableInspection
from tuneworth.sources.table_files import explain_absence

TASKS = ["classification", "regression"]
_LIST: dict[str, Any] = {"nargs": "+", "action": "extend"}
# Each of these options is also a key of the dataset's entry in the config.
_SETTINGS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "COLUMN", "help": "the column to predict"},
    "task": {"choices": TASKS, "help": "inferred where it is clear"},
    "positive": {"metavar": "LABEL", "help": "of two classes; by default the rarer"},
    "group": {
        "action": "append",
        "metavar": "COLUMN",
        "help": "rows with the same value stay together in splits; may be repeated, or none",
    },
    "time": {
        "metavar": "COLUMN",
        "help": "dates or numbers, by which test rows follow training rows; or none",
    },
    "gap": {"type": float, "help": "between training and test rows, in days or the time's units"},
    "test_path": {"metavar": "FILE", "help": "a fixed test file, laid out as the table is"},
    "weight": {"metavar": "COLUMN", "help": "how much each row counts, in fits and scores"},
    "drop": {**_LIST, "metavar": "COLUMN", "help": "columns to leave out"},
    "keep": {**_LIST, "metavar": "COLUMN", "help": "columns to use that would be left out"},
    "categorical": {**_LIST, "metavar": "COLUMN", "help": "columns whose numbers are codes"},
    "missing": {**_LIST, "metavar": "TEXT", "help": "further spellings of a missing value"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark: . or ,"},
    "day_first": {"action": YesOrNoOnce, "help": "01/02/2024 is in February"},
    "separator": {"metavar": "CHARACTER", "help": "between a row's cells"},
    "encoding": {"help": "such as cp1250"},
    "header": {
        "action": YesOrNoOnce,
        "help": "without one, columns are 1, 2, ...",
    },
    "duplicates": {"choices": ["together", "keep", "drop"], "help": "how to treat identical rows"},
    "header_row": {"type": int, "metavar": "NUMBER", "help": "counted from 1"},
    "sheet": {"metavar": "NAME", "help": "of a workbook"},
}


def add_table_options(
    parser: argparse.ArgumentParser, title: str, keys: Iterable[str] = _SETTINGS
) -> None:
    group = parser.add_argument_group(title)
    for key in keys:
        group.add_argument(flag_of(key), **_SETTINGS[key])


def given_table_options(args: argparse.Namespace) -> dict[str, Any]:
    """Return the table options that the user gave, under their config keys."""
    given = {key: value for key in _SETTINGS if (value := getattr(args, key, None)) is not None}
    if len(given.get(GROUP, [])) == 1:
        given[GROUP] = given[GROUP][0]
    if given.get("separator") == r"\t":
        given["separator"] = "\t"
    if len(given.get("separator", ",")) != 1:
        raise UserError(r"--separator must be one character, or \t for a tab.")
    if given.get("header_row", 1) < 1:
        raise UserError("--header-row counts from 1.")
    return given


def flag_of(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def look_at_table(path: Path, options: dict[str, Any], command_name: str) -> TableInspection:
    """Read a table and return what it holds, asking the user for the task if that is unclear."""
    _require_files(path, options)
    found = _inspect(path, options, command_name)
    if found.summary is None:
        found = _inspect(path, options | {"task": _ask_task(found.question)}, command_name)
    if found.summary and found.summary.task == "regression" and "positive" in options:
        raise UserError("--positive needs classes, but the task is regression.")
    return found


def _require_files(path: Path, options: dict[str, Any]) -> None:
    for file in filter(None, [path, options.get("test_path")]):
        if absence := explain_absence(Path(file).expanduser()):
            raise UserError(absence)


def _inspect(path: Path, options: dict[str, Any], command_name: str) -> TableInspection:
    from tuneworth.sources.inspection import inspect_file  # This is slow to import.

    keys = {key: value for key, value in options.items() if key != "test_path"}
    test = Path(options["test_path"]).expanduser() if "test_path" in options else None
    try:
        return inspect_file(path.expanduser(), checked(DatasetOptions, keys), test)
    except UserError as error:
        raise UserError(f"{path}: {with_flags(str(error), command_name, _SETTINGS)}") from error


def with_flags(message: str, command_name: str, keys: Iterable[str]) -> str:
    """Add to an error message the command-line flags for the config keys that it names."""
    named = [flag_of(key) for key in keys if f"`{key}`" in message or f"`{key}:" in message]
    flags = re.sub(r"--(day-first|header)\b(?!-)", r"--\1 or --no-\1", ", ".join(named))
    return message + (f" With {command_name}, use {flags}." if named else "")


def _ask_task(question: str) -> str:
    refusal = UserError(f"{question} Add --task classification or --task regression.")
    if not sys.stdin.isatty():
        raise refusal
    try:
        answer = input(f"{question}\nIs the task classification or regression? [c/r] ")
    except EOFError:
        raise refusal from None
    chosen = [task for task in TASKS if task.startswith(answer.strip().lower())]
    if len(chosen) != 1:
        raise refusal
    return chosen[0]
