"""These functions inspect a user's file while planning, without importing a table library."""

import zlib
from contextlib import suppress
from pathlib import Path

from tuneworth.core.errors import suggest

_SAMPLE_BYTES = 1 << 18
_BINARY_SUFFIXES = {
    ".parquet",
    ".pq",
    ".feather",
    ".dta",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
}
_BINARY_BYTES_PER_CELL = 5
_USUAL_COLUMNS = 30


def explain_absence(path: Path) -> str | None:
    """Return why `path` is not a file, with the nearest name in its folder, or None if it is."""
    if path.is_file():
        return None
    if path.is_dir():
        return f"{path} is a folder. Name the file in it."
    nearby = sorted(str(other) for other in path.parent.glob("[!.]*") if other.is_file())
    hint = suggest(str(path), nearby) if nearby else ""
    return f"there is no file {path}. {hint if hint.endswith('?') else ''}".strip()


def estimate_shape(path: Path) -> tuple[int, int]:
    """Estimate the numbers of rows and features, to size jobs. Equal files get equal estimates."""
    size = path.stat().st_size
    if path.suffix.lower() in _BINARY_SUFFIXES:
        return max(100, size // (_BINARY_BYTES_PER_CELL * _USUAL_COLUMNS)), _USUAL_COLUMNS
    with path.open("rb") as file:
        sample = file.read(_SAMPLE_BYTES)
    scale = size / max(1, len(sample))
    with suppress(zlib.error):  # A file that is not gzipped is used as it is.
        sample = zlib.decompressobj(wbits=31).decompress(sample, 64 * _SAMPLE_BYTES)
    lines = max(1, len(sample.splitlines()))
    separators = max(sample.count(separator) for separator in b",;\t|")
    return max(1, round(lines * scale)), max(1, separators // lines)
