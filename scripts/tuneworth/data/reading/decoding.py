"""This module reads a plain or gzipped file as text, and detects its encoding."""

import gzip
from pathlib import Path

import chardet

from tuneworth.core.errors import UserError
from tuneworth.data.limits import MAXIMUM, refuse_above_limit
from tuneworth.data.settings import DatasetOptions, LaterFileOptions

_BLOCK_BYTES = 1 << 24
_LARGEST_GZIP_RATIO = 1032
_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Spreadsheets save in these code pages. A table has too few words to tell them from the DOS, ISO
# and Mac encodings, so those are not considered.
_WINDOWS_CODE_PAGES = [
    *(f"cp{page}" for page in range(1250, 1258)),
    "cp932",
    "cp949",
    "gb18030",
    "big5hkscs",
]
# Windows-1252 is by far the most common, so it wins where a file has only signs such as £ to go by.
_PRIOR: dict[str | None, float] = {"cp1252": 1.8}


def read_text(path: Path, options: DatasetOptions) -> tuple[str, str]:
    """Return the file's text and its encoding, which is detected unless the options name it."""
    content = _read_bytes(path)
    encoding = options.encoding or _detect_encoding(content, options)
    try:
        return content.decode(encoding).removeprefix("\ufeff"), encoding
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise UserError(
            f"line {line:,} is not valid {encoding}. Set `encoding` to the one that the file was "
            "saved in, or save the file as UTF-8."
        ) from error


def _detect_encoding(content: bytes, options: DatasetOptions) -> str:
    """Return the encoding that chardet finds most likely.

    A few new rows say little about their code page, so for a later file only the training file's
    code page is considered.
    """
    known = options.training_encoding if isinstance(options, LaterFileOptions) else None
    code_pages = [known] if known in _WINDOWS_CODE_PAGES else _WINDOWS_CODE_PAGES
    candidates = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content) + 1,
        include_encodings=[*_UNICODE, *code_pages],
        no_match_encoding=None,
        compat_names=False,
    )
    likeliest = max(
        candidates, key=lambda found: found["confidence"] * _PRIOR.get(found["encoding"], 1)
    )
    if (encoding := likeliest["encoding"]) is None:
        raise UserError(
            "the file is not text in any usual encoding. End the name of a binary file with "
            ".xlsx, .parquet or .gz, or set `encoding`."
        )
    return "utf-8" if encoding == "ascii" else encoding


def _read_bytes(path: Path) -> bytes:
    if path.suffix.lower() != ".gz":
        return path.read_bytes()
    if path.stat().st_size * _LARGEST_GZIP_RATIO > MAXIMUM["bytes"] / 8:
        _refuse_large_content(path)
    return gzip.decompress(path.read_bytes())


def _refuse_large_content(path: Path) -> None:
    """Raise a UserError if the unpacked file is too large, without holding it in memory."""
    size = rows = 0
    with gzip.open(path) as file:
        while block := file.read(_BLOCK_BYTES):
            if len(block) == _BLOCK_BYTES and b"\n" not in block and b"\r" not in block:
                raise UserError("the unpacked file has a row of more than 16 MB. Is it a table?")
            size, rows = size + len(block), rows + block.count(b"\n")
            refuse_above_limit(size, "bytes", "the unpacked file")
            refuse_above_limit(rows, "rows", "the unpacked file")
