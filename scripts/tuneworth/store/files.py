"""This module writes files atomically, and makes safe file names from a user's text."""

import csv
import hashlib
import io
import itertools
import lzma
import os
import re
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from tuneworth.core.seeds import digest

Row = dict[str, Any]  # A table's row maps column names to values.
SIGNATURE = "# By `tuneworth decide`, which replaces this file unless you edit it."
_FORMULA_STARTS = tuple("=+-@\t\r")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, which replaces `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write text atomically. It is compressed if the file's name ends in .xz."""
    content = text.encode()
    with atomic(path) as temporary:
        temporary.write_bytes(lzma.compress(content) if path.suffix == ".xz" else content)


def read_bytes(path: Path) -> bytes:
    """Return a file's contents, decompressed if its name ends in .xz."""
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


@contextmanager
def text_file(path: Path) -> Iterator[TextIO]:
    """Open a text file for writing. It appears at `path` only once it is complete."""
    with atomic(path) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        yield file


@contextmanager
def csv_rows(path: Path, columns: list[str]) -> Iterator[Callable[[Row], Any]]:
    """Open a CSV file atomically, and yield a function that appends one row to it."""
    with text_file(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        yield lambda row: writer.writerow(_cells(row, columns))


def csv_lines(rows: Iterable[Row], columns: list[str]) -> str:
    """Return the rows as CSV text without a header."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(_cells(row, columns) for row in rows)
    return text.getvalue()


def _cells(row: Row, columns: list[str]) -> list[Any]:
    return [spreadsheet_text(row.get(name)) for name in columns]


def signed(body: str) -> str:
    """Prefix YAML or Python with a comment whose checksum reveals a later edit by the user."""
    return f"{SIGNATURE} {digest(body)[:8]}\n{body}"


def is_unedited(path: Path) -> bool:
    """Return whether a file still has exactly the text that `signed` returned."""
    text = path.read_text("utf-8", errors="replace")
    return text == signed(text.partition("\n")[2])


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_state(status: os.stat_result) -> str:
    """Return a string that changes with every write to a file.

    It includes the inode's change time, which a program cannot set back.
    """
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def spreadsheet_text(cell: Any) -> Any:
    """Prefix a quote to text that a spreadsheet would otherwise run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def plain_text(cell: str) -> str:
    """Remove the quote that `spreadsheet_text` added, if any."""
    return cell[1:] if cell.startswith("'") and spreadsheet_text(cell[1:]) == cell else cell


def numbered_names(name: str) -> Iterator[str]:
    """Yield `name`, `name_2`, `name_3` and so on, for a caller who seeks an unused name."""
    yield name
    yield from (f"{name}_{number}" for number in itertools.count(2))


def slug(name: str) -> str:
    """Return a safe file name for any name. Different names get different slugs."""
    if re.fullmatch(r"((sklearn|pmlb|openml)/)?\w[\w.]{0,79}", name, flags=re.ASCII):
        return name.replace("/", "-")
    readable = re.sub(r"\W+", "_", name, flags=re.ASCII)[:40]
    return f"{readable}--{digest(name)[:8]}"
