"""This module copies the records of another run into this run's output directory.

Every record is validated first, and no existing file is overwritten.
"""

import shutil
from dataclasses import dataclass, field
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.core.status import Outcome
from tuneworth.networks.records import BaselineRecord, ExportRecord, SearchRecord, ShardRecord
from tuneworth.store.files import atomic
from tuneworth.store.records import DamagedRecord, read_header, read_result
from tuneworth.tuning.records import Replicate

# These patterns match the folders of each type of record. The records of a decision are not merged,
# because each of its trials depends on the trials before it.
_RECORD_TYPES: dict[str, type[Outcome]] = {
    "tuning/records/*/*/*/*": Replicate,
    "nn/records/*/networks/*": ShardRecord,
    "nn/records/*/searches/*/*": SearchRecord,
    "nn/records/*/winners/*/*": ExportRecord,
    "nn/records/*/baselines/*/*/*": BaselineRecord,
}
_NETWORK_FILE = "model.keras"  # A saved network lies beside its export record.


@dataclass
class MergeSummary:
    """A merge summary counts the records that were copied and those that were here already.

    `faults` has a message for each damaged record that was left out.
    """

    taken: int = 0
    present: int = 0
    faults: list[str] = field(default_factory=list)


def holds_records(output_dir: Path) -> bool:
    """Return whether a folder has records of the tuning study or the network study."""
    return any(any(output_dir.glob(pattern)) for pattern in _RECORD_TYPES)


def merge_records(source: Path, target: Path) -> MergeSummary:
    """Copy every valid record from the output directory `source` that `target` lacks.

    All records are validated before any is copied, so a record from a later release stops the merge
    before it has changed anything.
    """
    summary = MergeSummary()
    to_copy = []
    for pattern, record_type in _RECORD_TYPES.items():
        for path in sorted(source.glob(f"{pattern}/[!.]*.json")):
            if (target / path.relative_to(source)).exists():
                summary.present += 1
                continue
            try:
                read_result(path, record_type)
                to_copy += [*_accompanying_files(path, source), path]
                summary.taken += 1
            except DamagedRecord as damage:
                summary.faults.append(damage.fault)
    for path in to_copy:
        _copy_if_absent(path, target / path.relative_to(source))
    return summary


def _accompanying_files(record: Path, source: Path) -> list[Path]:
    """Return the files that must be copied with a record.

    These are its saved network, if it has one. A record of format 1 also needs its prepared
    dataset, because it is valid only while those values can be compared with the current ones.
    """
    files = [*record.parent.glob(_NETWORK_FILE)]
    if prepared_as := read_header(record).prepared_as:
        files += sorted(source.glob(f"data/*/{prepared_as}/[!.]*"))
    return files


def _copy_if_absent(source: Path, target: Path) -> None:
    if not target.exists():
        with atomic(target) as temporary:
            shutil.copyfile(source, temporary)


def find_results(folder: Path, own_output_dir: Path) -> Path:
    """Return the other run's output directory, which is `folder` itself or lies within it."""
    if not folder.is_dir():
        raise UserError(f"there is no folder {folder}.")
    candidates = [folder]
    if not own_output_dir.is_absolute():
        candidates.append(folder / own_output_dir)
    candidates.append(folder / "results")
    found = next(filter(holds_records, candidates), None)
    if found is None:
        raise UserError(
            f"{folder} has no records of the tuning or the network study. Name the other run's "
            "output_dir."
        )
    if own_output_dir.exists() and found.samefile(own_output_dir):
        raise UserError(f"{folder} holds this study's own results.")
    return found
