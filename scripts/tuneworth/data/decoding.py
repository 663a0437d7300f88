"""A file's bytes, plain or gzipped, as text."""

import gzip
from pathlib import Path

from bs4.dammit import UnicodeDammit

from tuneworth.core.errors import UserError
from tuneworth.data.limits import MAXIMUM, refuse_above_limit
from tuneworth.data.settings import DatasetOptions

_BLOCK_BYTES = 1 << 24
_LARGEST_GZIP_RATIO = 1032


def read_text(path: Path, options: DatasetOptions) -> tuple[str, str | None]:
    """The text and its encoding. A byte-order mark, as UTF-16 has, settles the encoding."""
    encodings = [options.encoding] if options.encoding else ["utf-8", "cp1252"]
    decoded = UnicodeDammit(_read_bytes(path), user_encodings=encodings)
    return decoded.unicode_markup or "", decoded.original_encoding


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
