"""Atomic writes, and file names made from users' text."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tuneworth.core.seeds import digest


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
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8")


def slug(name: str) -> str:
    """A safe file name for any name. Different names get different slugs."""
    if re.fullmatch(r"((sklearn|pmlb|openml)/)?\w[\w.]{0,79}", name, flags=re.ASCII):
        return name.replace("/", "-")
    readable = re.sub(r"\W+", "_", name, flags=re.ASCII)[:40]
    return f"{readable}--{digest(name)[:8]}"
