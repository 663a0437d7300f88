"""This module recognises the pages that tuneworth wrote, so that no other file is overwritten."""

from pathlib import Path

_MARKS = (
    b'<meta name="generator" content="tuneworth">',  # The template has this line near its start.
    b"<title>tuneworth report</title>",  # Earlier releases gave every page this title.
)


def is_our_page(path: Path) -> bool:
    """Return whether the path is an HTML page that tuneworth wrote."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1000)
    return any(mark in start for mark in _MARKS)
