"""Write config.yaml in this folder: for your table, from a preset, or else the demo."""

import argparse
import ast
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from tuneworth.cli.starter import describe_findings, starter_config
from tuneworth.config.loading import DEFAULTS, LOCAL
from tuneworth.core.errors import UserError, match_name
from tuneworth.core.extensions import SCRIPTS, SPLITTERS, WORKFLOW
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


def add_arguments(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    source.add_argument(
        "--data", metavar="FILE", help="CSV, TSV (also .gz), Parquet, Excel or ARFF"
    )
    source.add_argument("--preset", metavar="NAME", help=", ".join(_presets()))
    table = parser.add_argument_group("with --data")
    for key, declaration in _SETTINGS.items():
        table.add_argument(_flag(key), **declaration)


def run(args: argparse.Namespace) -> int:
    options = {key: getattr(args, key) for key in _SETTINGS if getattr(args, key) is not None}
    if LOCAL.resolve() == DEFAULTS.resolve():
        raise UserError(f"the {LOCAL} here holds tuneworth's defaults. Run init in another folder.")
    if LOCAL.exists() or LOCAL.is_symlink():
        raise UserError(f"{LOCAL} exists, and init never overwrites. Edit it, or move it away.")
    if args.data is not None:
        text = _config_for_table(Path(args.data), options)
    elif options:
        raise UserError(f"{_flag(next(iter(options)))} needs --data FILE.")
    elif args.preset is not None:
        text = _presets()[match_name(args.preset, _presets(), "preset")].read_text("utf-8")
    else:
        text = DEFAULTS.read_text("utf-8")
    try:
        with LOCAL.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise UserError(f"cannot write {LOCAL} here: {error.strerror}.") from error
    print(f"Wrote {LOCAL}. Next: tuneworth run")
    return 0


def _flag(key: str) -> str:
    return f"--{key.replace('_', '-')}"


def _presets() -> dict[str, Path]:
    return {path.stem: path for path in sorted((WORKFLOW / "presets").glob("*.yaml"))}


def _config_for_table(path: Path, options: dict[str, Any]) -> str:
    _check_options(path, options)
    found = _survey(path, options)
    if found.summary is None:
        found = _survey(path, options | {"task": _ask_task(found.question)})
    assert found.summary is not None  # the task is settled now
    if found.summary.task == "regression" and "positive" in options:
        raise UserError("--positive needs classes, but the task is regression.")
    print(describe_findings(path, found.summary, found.identifiers))
    options |= {"duplicates": "together"} if found.has_copies else {}
    return starter_config(path, options, found.summary, list(found.identifiers))


def _check_options(path: Path, options: dict[str, Any]) -> None:
    if absence := explain_absence(path.expanduser()):
        raise UserError(absence)
    if "target" not in options:
        raise UserError("--data needs --target COLUMN, the column to predict.")
    if options.get("separator") == r"\t":
        options["separator"] = "\t"
    if len(options.get("separator", ",")) != 1:
        raise UserError(r"--separator must be one character, or \t for a tab.")
    if options.get("header_row", 1) < 1:
        raise UserError("--header-row counts from 1.")


def _survey(path: Path, options: dict[str, Any]) -> Survey:
    """In a process of its own, since this package imports no numeric library."""
    arguments = [f"--path={path.expanduser()}", f"--options={json.dumps(options)}"]
    command = [sys.executable, str(SCRIPTS / "describe_table.py"), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode == 0:
        return Survey.model_validate_json(done.stdout)
    cause = done.stderr.strip().removeprefix("tuneworth: ") or "reading stopped. Is memory short?"
    named = [_flag(key) for key in _SETTINGS if f"`{key}`" in cause or f"`{key}:" in cause]
    flags = re.sub(r"--(day-first|header)\b(?!-)", r"--\1 or --no-\1", ", ".join(named))
    raise UserError(f"{path}: {cause}" + (f" With init, use {flags}." if named else ""))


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
