"""The options that say how to read a user's table, and a first look at it with them."""

import argparse
import ast
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import SCRIPTS, SPLITTERS
from tuneworth.data.settings import SPLIT_KEYS
from tuneworth.data.summary import Survey
from tuneworth.data.table_files import explain_absence

TASKS = ["classification", "regression"]
_LIST: dict[str, Any] = {"nargs": "+", "action": "extend"}
# Each is a key of the dataset's entry in the config.
_SETTINGS: dict[str, dict[str, Any]] = {
    "target": {"metavar": "COLUMN", "help": "the column to predict"},
    "task": {"choices": TASKS, "help": "inferred where it is clear"},
    "positive": {"metavar": "LABEL", "help": "of two classes; by default the rarer"},
    **{
        key: {"metavar": "COLUMN", "help": ast.get_docstring(ast.parse(file.read_bytes()))}
        for key, file in SPLITTERS.files.items()
        if key in SPLIT_KEYS
    },
    "drop": {**_LIST, "metavar": "COLUMN", "help": "columns to leave out"},
    "categorical": {**_LIST, "metavar": "COLUMN", "help": "columns whose numbers are codes"},
    "missing": {**_LIST, "metavar": "TEXT", "help": "further spellings of a missing value"},
    "decimal": {"choices": [".", ","], "metavar": "MARK", "help": "the decimal mark: . or ,"},
    "day_first": {"action": argparse.BooleanOptionalAction, "help": "01/02/2024 is in February"},
    "separator": {"metavar": "CHARACTER", "help": "between a row's cells"},
    "encoding": {"help": "such as cp1250"},
    "header": {
        "action": argparse.BooleanOptionalAction,
        "help": "without one, columns are 1, 2, ...",
    },
    "duplicates": {"choices": ["together", "keep", "drop"], "help": "how to treat identical rows"},
    "header_row": {"type": int, "metavar": "NUMBER", "help": "counted from 1"},
    "sheet": {"metavar": "NAME", "help": "of a workbook"},
}


def add_table_options(parser: argparse.ArgumentParser, title: str) -> None:
    group = parser.add_argument_group(title)
    for key, declaration in _SETTINGS.items():
        group.add_argument(flag_of(key), **declaration)


def given_table_options(args: argparse.Namespace) -> dict[str, Any]:
    return {key: getattr(args, key) for key in _SETTINGS if getattr(args, key) is not None}


def flag_of(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def look_at_table(path: Path, options: dict[str, Any], command_name: str) -> Survey:
    """A survey that has a summary: where the task is unclear, the user is asked."""
    _check_options(path, options)
    found = _survey(path, options, command_name)
    if found.summary is None:
        found = _survey(path, options | {"task": _ask_task(found.question)}, command_name)
    if found.summary and found.summary.task == "regression" and "positive" in options:
        raise UserError("--positive needs classes, but the task is regression.")
    return found


def _check_options(path: Path, options: dict[str, Any]) -> None:
    if absence := explain_absence(path.expanduser()):
        raise UserError(absence)
    if options.get("separator") == r"\t":
        options["separator"] = "\t"
    if len(options.get("separator", ",")) != 1:
        raise UserError(r"--separator must be one character, or \t for a tab.")
    if options.get("header_row", 1) < 1:
        raise UserError("--header-row counts from 1.")


def _survey(path: Path, options: dict[str, Any], command_name: str) -> Survey:
    """In a process of its own, since this package imports no numeric library."""
    arguments = [f"--path={path.expanduser()}", f"--options={json.dumps(options)}"]
    command = [sys.executable, str(SCRIPTS / "describe_table.py"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode == 0:
        return Survey.model_validate_json(done.stdout)
    cause = done.stderr.strip().removeprefix("tuneworth: ") or "reading stopped. Is memory short?"
    named = [flag_of(key) for key in _SETTINGS if f"`{key}`" in cause or f"`{key}:" in cause]
    flags = re.sub(r"--(day-first|header)\b(?!-)", r"--\1 or --no-\1", ", ".join(named))
    raise UserError(f"{path}: {cause}" + (f" With {command_name}, use {flags}." if named else ""))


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
