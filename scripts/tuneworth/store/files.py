"""Atomic writes, and file names made from users' text."""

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

Row = dict[str, Any]  # of a table, by column
SIGNATURE = "# By `tuneworth decide`, which replaces this file unless you edit it."
_FORMULA_STARTS = tuple("=+-@\t\r")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield draft
        with draft.open("rb+") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """A file named .xz is compressed."""
    content = text.encode()
    with atomic(path) as draft:
        draft.write_bytes(lzma.compress(content) if path.suffix == ".xz" else content)


def read_bytes(path: Path) -> bytes:
    """What `write_text` was given."""
    return lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()


@contextmanager
def text_file(path: Path) -> Iterator[TextIO]:
    """A file to write to, which appears once it is whole."""
    with atomic(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        yield file


@contextmanager
def csv_rows(path: Path, columns: list[str]) -> Iterator[Callable[[Row], Any]]:
    """A function that adds a row to a CSV file."""
    with text_file(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        yield lambda row: writer.writerow(_cells(row, columns))


def csv_lines(rows: Iterable[Row], columns: list[str]) -> str:
    """Without a header."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(_cells(row, columns) for row in rows)
    return text.getvalue()


def _cells(row: Row, columns: list[str]) -> list[Any]:
    return [spreadsheet_text(row.get(name)) for name in columns]


def signed(body: str) -> str:
    """YAML or Python that a user may edit, under a comment that shows whether they have."""
    return f"{SIGNATURE} {digest(body)[:8]}\n{body}"


def is_unedited(path: Path) -> bool:
    text = path.read_text("utf-8", errors="replace")
    return text == signed(text.partition("\n")[2])


def read_tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_state(status: os.stat_result) -> str:
    """It changes with any write to the file, since no program can set the time of change back."""
    return f"{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def spreadsheet_text(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula, marked as text."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def plain_text(cell: str) -> str:
    """The text that `spreadsheet_text` was given."""
    return cell[1:] if cell.startswith("'") and spreadsheet_text(cell[1:]) == cell else cell


def numbered_names(name: str) -> Iterator[str]:
    """The name itself, and then those to try where it is taken."""
    yield name
    yield from (f"{name}_{number}" for number in itertools.count(2))


def slug(name: str) -> str:
    """A safe file name for any name. Different names get different slugs."""
    if re.fullmatch(r"((sklearn|pmlb|openml)/)?\w[\w.]{0,79}", name, flags=re.ASCII):
        return name.replace("/", "-")
    readable = re.sub(r"\W+", "_", name, flags=re.ASCII)[:40]
    return f"{readable}--{digest(name)[:8]}"
