"""Another run's records, checked and copied into this one's results. Nothing is overwritten."""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.networks.records import BaselineRecord, ExportRecord, SearchRecord, ShardRecord
from tuneworth.store.files import atomic
from tuneworth.store.records import DamagedRecord, Outcome, read_header, read_result
from tuneworth.tuning.records import Replicate

# By the folder of their fingerprint. A decision's trials follow from those before them, and so
# cannot be mixed with another run's.
_KINDS: dict[str, type[Outcome]] = {
    "tuning/records/*/*/*/*": Replicate,
    "nn/records/*/networks/*": ShardRecord,
    "nn/records/*/searches/*/*": SearchRecord,
    "nn/records/*/winners/*/*": ExportRecord,
    "nn/records/*/baselines/*/*/*": BaselineRecord,
}
_NETWORK = "model.keras"  # beside a winner's record


@dataclass
class Merged:
    taken: int = 0
    present: int = 0
    faults: list[str] = field(default_factory=list)


def holds_records(output_dir: Path) -> bool:
    return any(any(output_dir.glob(pattern)) for pattern in _KINDS)


def merge_records(theirs: Path, ours: Path) -> Merged:
    """All are checked first, so that a record from a later release stops it before any copy."""
    merged, wanted = Merged(), []
    for pattern, kind in _KINDS.items():
        for path in sorted(theirs.glob(f"{pattern}/[!.]*.json")):
            if (ours / path.relative_to(theirs)).exists():
                merged.present += 1
                continue
            try:
                read_result(path, kind)
                wanted += [*_companions(path, theirs), path]
                merged.taken += 1
            except DamagedRecord as damage:
                merged.faults.append(damage.fault)
    for path in wanted:
        _copy_if_absent(path, ours / path.relative_to(theirs))
    return merged


def _companions(record: Path, theirs: Path) -> list[Path]:
    """A record of format 1 counts only while the values that it was made from can be compared."""
    files = [*record.parent.glob(_NETWORK)]
    if prepared_as := read_header(record).prepared_as:
        files += sorted(theirs.glob(f"data/*/{prepared_as}/[!.]*"))
    return files


def _copy_if_absent(source: Path, target: Path) -> None:
    if not target.exists():
        with atomic(target) as draft:
            shutil.copyfile(source, draft)


def find_results(folder: Path, ours: Path) -> Path:
    """The folder may be the other run's output_dir, or the one that it ran in."""
    if not folder.is_dir():
        raise UserError(f"there is no folder {folder}.")
    candidates = [folder, *([] if ours.is_absolute() else [folder / ours]), folder / "results"]
    if (found := next(filter(holds_records, candidates), None)) is None:
        raise UserError(
            f"{folder} has no records of the tuning or the network study. Name the other run's "
            "output_dir."
        )
    if ours.exists() and found.samefile(ours):
        raise UserError(f"{folder} holds this study's own results.")
    return found
