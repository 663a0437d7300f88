"""A file's bytes, plain or gzipped, as text."""

import codecs
import gzip
from pathlib import Path
from typing import Any, TextIO

from bs4.dammit import UnicodeDammit

from tuneworth.core.errors import UserError
from tuneworth.data.limits import MAXIMUM, refuse_above_limit
from tuneworth.data.settings import DatasetOptions

# In this order. Single-byte encodings cannot be told apart reliably, so others need `encoding`.
ENCODINGS = ["utf-8", "cp1252"]
_BLOCK_BYTES = 1 << 24
_LARGEST_GZIP_RATIO = 1032
_BEYOND_ASCII = bytes(range(128, 256))


def read_text(path: Path, options: DatasetOptions) -> tuple[str, str]:
    return _decode(_read_bytes(path), options)


def open_text(path: Path, options: DatasetOptions) -> TextIO:
    """For a file that may not fit in memory. Its start decides the encoding."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rb") as file:
        start = file.read(_BLOCK_BYTES)
    is_cut = len(start) == _BLOCK_BYTES  # perhaps within a character
    encoding = _decode(start.rstrip(_BEYOND_ASCII) if is_cut else start, options)[1]
    text: TextIO = opener(path, "rt", encoding=encoding, newline="")
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def _decode(content: bytes, options: DatasetOptions) -> tuple[str, str]:
    """The text and its encoding. A byte-order mark, as UTF-16 has, settles the encoding."""
    encodings = [_codec(options.encoding)] if options.encoding else ENCODINGS
    decoded = UnicodeDammit(content, user_encodings=encodings)
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or encodings[0]
    is_expected = encoding in encodings or encoding.startswith(("utf-16", "utf-32"))
    if not is_expected or decoded.contains_replacement_characters or "\0" in text:
        raise UserError(
            f"the file is not text in {' or '.join(encodings)}, or it holds a NUL byte. Set "
            "`encoding`, or end the name of such a file with .xlsx, .parquet or .gz."
        )
    return text, encoding


def _read_bytes(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    if path.stat().st_size * _LARGEST_GZIP_RATIO > MAXIMUM["bytes"] / 8:
        _refuse_large_content(path)
    return gzip.decompress(path.read_bytes())


def _refuse_large_content(path: Path) -> None:
    """Count without keeping anything, since what is past the limit may be past the memory too."""
    size = rows = 0
    with gzip.open(path) as file:
        while block := file.read(_BLOCK_BYTES):
            if len(block) == _BLOCK_BYTES and b"\n" not in block and b"\r" not in block:
                raise UserError("the unpacked file has a row of more than 16 MB. Is it a table?")
            size, rows = size + len(block), rows + block.count(b"\n")
            refuse_above_limit(size, "bytes", "the unpacked file")
            refuse_above_limit(rows, "rows", "the unpacked file")


def _codec(name: str) -> str:
    try:
        return codecs.lookup(name).name.removesuffix("-sig")
    except LookupError as error:
        raise UserError(f"unknown `encoding` {name!r}. Use a name such as cp1250.") from error
