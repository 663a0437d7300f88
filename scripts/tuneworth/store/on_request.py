"""A note beside each file that is made on request, once the settings have moved on without it."""

from pathlib import Path

from tuneworth.store.files import write_text

_TARGETS = {
    "models/*.joblib": "models",
    "defaults/learned.yaml": "defaults",
    "tables/forecast.csv": "forecast",
}
_SUFFIX = ".OUTDATED.txt"


def mark_outdated(output_dir: Path, old_plan: str, new_plan: str) -> None:
    """The note names the plan that made the file, so a return to that plan takes it away."""
    for pattern, target in _TARGETS.items():
        for file in output_dir.glob(pattern):
            note = _note_of(file)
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
    _note_of(file).unlink(missing_ok=True)


def outdated_notes(output_dir: Path) -> list[str]:
    notes = [_note_of(file) for pattern in _TARGETS for file in sorted(output_dir.glob(pattern))]
    return [note.read_text("utf-8").splitlines()[0] for note in notes if note.exists()]


def _note_of(file: Path) -> Path:
    return file.with_name(file.name + _SUFFIX)
