"""This module marks the outputs of optional targets, such as `models`, when they are outdated.

An ordinary run does not remake these files. So when the plan changes, each gets a note beside it
that says how to make it again.
"""

from pathlib import Path

from tuneworth.store.files import write_text

_TARGET_BY_PATTERN = {
    "models/*.joblib": "models",
    "defaults/learned.yaml": "defaults",
    "tables/forecast.csv": "forecast",
}
_SUFFIX = ".OUTDATED.txt"


def mark_outdated(output_dir: Path, old_plan: str, new_plan: str) -> None:
    """Write a note beside each optional output that the new plan did not make.

    The note names the plan that made the file, so that returning to that plan removes it.
    """
    for pattern, target in _TARGET_BY_PATTERN.items():
        for file in output_dir.glob(pattern):
            note = _note_path(file)
            made_by = note.read_text("utf-8").split()[-1] if note.exists() else old_plan
            if made_by == new_plan:
                clear_outdated(file)
            else:
                remedy = f"`tuneworth run {target}` makes it again"
                write_text(
                    note,
                    f"{file} is older than the present settings or code: {remedy}.\nIts plan: "
                    f"{made_by}\n",
                )


def clear_outdated(file: Path) -> None:
    """Remove the note that calls this file outdated, if there is one."""
    _note_path(file).unlink(missing_ok=True)


def outdated_notes(output_dir: Path) -> list[str]:
    """Return the first line of each note, to be shown as a warning."""
    notes = [
        _note_path(file)
        for pattern in _TARGET_BY_PATTERN
        for file in sorted(output_dir.glob(pattern))
    ]
    return [note.read_text("utf-8").splitlines()[0] for note in notes if note.exists()]


def _note_path(file: Path) -> Path:
    return file.with_name(file.name + _SUFFIX)
