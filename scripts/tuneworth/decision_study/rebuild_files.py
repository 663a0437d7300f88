"""Write rebuild.py and its two companions. A user who has edited them never loses that."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tuneworth.decisions.settings import READER_FILE, ROWS_FILE
from tuneworth.store.files import SIGNATURE, atomic, is_unedited, numbered_names, signed, write_text

SCRIPT_FILE = "rebuild.py"
_FILES = (SCRIPT_FILE, READER_FILE, ROWS_FILE)


def write_script(model_folder: Path, script: tuple[str, str, Any] | None) -> None:
    """Replace the earlier script, reader and rows by these, or only delete them if there are none.

    They go into the model's own folder, unless an edited script lies there.
    """
    _set_aside_if_unsigned(model_folder)
    for folder in filter(_is_unedited, [model_folder, *model_folder.glob("rebuild_*/")]):
        for name in _FILES:
            (folder / name).unlink(missing_ok=True)
    if script is not None:
        (text, reader, rows), folder = script, next(filter(_is_unedited, _folders(model_folder)))
        with atomic(folder / ROWS_FILE) as draft:
            rows.to_parquet(draft)
        write_text(folder / READER_FILE, signed(reader))
        write_text(folder / SCRIPT_FILE, signed(text))


def current_script(model_folder: Path) -> Path | None:
    script = next(filter(_is_unedited, _folders(model_folder))) / SCRIPT_FILE
    return script if script.exists() else None


def _folders(model_folder: Path) -> Iterator[Path]:
    for name in numbered_names("rebuild"):
        yield model_folder if name == "rebuild" else model_folder / name


def _is_unedited(folder: Path) -> bool:
    paths = (folder / name for name in (SCRIPT_FILE, READER_FILE))
    return all(is_unedited(path) for path in paths if path.exists())


def _set_aside_if_unsigned(folder: Path) -> None:
    """Format 2 signed no script, so nothing tells whether it was edited, or is merely stale."""
    script = folder / SCRIPT_FILE
    if script.exists() and SIGNATURE.encode() not in script.read_bytes():
        places = (folder / name for name in numbered_names("earlier"))
        aside = next(place for place in places if not place.exists())
        aside.mkdir()
        for name in _FILES:
            if (folder / name).exists():
                (folder / name).rename(aside / name)
