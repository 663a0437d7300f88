"""Where rebuild.py and its two companions lie. A user who edits them never loses that."""

from collections.abc import Iterator
from pathlib import Path

from tuneworth.store.files import SIGNATURE, is_unedited, numbered_names

SCRIPT, READER, ROWS = "rebuild.py", "rebuild_reader.py", "rebuild.parquet"


def make_room(model_folder: Path) -> Path:
    """Deletes the earlier files, and gives the folder for the new ones.

    That is the model's own, unless an edited script lies there.
    """
    _set_aside_if_unsigned(model_folder)
    for folder in filter(_is_ours, [model_folder, *model_folder.glob("rebuild_*/")]):
        for name in (SCRIPT, READER, ROWS):
            (folder / name).unlink(missing_ok=True)
    return next(filter(_is_ours, _folders(model_folder)))


def current_script(model_folder: Path) -> Path | None:
    script = next(filter(_is_ours, _folders(model_folder))) / SCRIPT
    return script if script.exists() else None


def _folders(model_folder: Path) -> Iterator[Path]:
    for name in numbered_names("rebuild"):
        yield model_folder if name == "rebuild" else model_folder / name


def _is_ours(folder: Path) -> bool:
    return all(is_unedited(path) for name in (SCRIPT, READER) if (path := folder / name).exists())


def _set_aside_if_unsigned(folder: Path) -> None:
    """Format 2 signed no script, so nothing tells whether it was edited, or is merely stale."""
    if (folder / SCRIPT).exists() and SIGNATURE.encode() not in (folder / SCRIPT).read_bytes():
        places = (folder / name for name in numbered_names("earlier"))
        (aside := next(place for place in places if not place.exists())).mkdir()
        for name in (SCRIPT, READER, ROWS):
            if (folder / name).exists():
                (folder / name).rename(aside / name)
