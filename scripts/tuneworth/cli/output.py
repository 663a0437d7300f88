"""This module gives the commands the same `--json`, `--quiet` and `--output-dir`."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

_STDOUT, _STDERR = 1, 2


def add_output_options(parser: argparse.ArgumentParser, folder_help: str, *aliases: str) -> None:
    """Add the three options. `aliases` are further names of `--output-dir`."""
    group = parser.add_argument_group("output")
    group.add_argument("--output-dir", *aliases, type=_folder, metavar="FOLDER", help=folder_help)
    group.add_argument(
        "--json", action="store_true", help="print one JSON object, and nothing else, as the output"
    )
    group.add_argument(
        "--quiet", action="store_true", help="leave out the progress and the names of the files"
    )


def _folder(text: str) -> Path:
    if not text.strip():  # This is an unset shell variable, more likely than the current folder.
        raise argparse.ArgumentTypeError("the name of the folder is empty")
    if (path := Path(text).expanduser()).exists() and not path.is_dir():
        raise argparse.ArgumentTypeError(f"{text} is a file, and not a folder")
    return path


@contextmanager
def printing_to_stderr(is_active: bool) -> Iterator[None]:
    """Send to standard error whatever the user's model, a library or a worker process prints."""
    if not is_active:
        yield
        return
    sys.stdout.flush()
    original = os.dup(_STDOUT)
    os.dup2(_STDERR, _STDOUT)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, _STDOUT)
        os.close(original)


def print_json(values: dict[str, Any]) -> None:
    """Print strict JSON. It is ASCII, so that the terminal's encoding cannot damage it."""
    print(json.dumps(values, indent=2, allow_nan=False))
