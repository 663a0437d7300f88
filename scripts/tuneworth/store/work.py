"""This module finds, reuses and writes the records that share their settings and software."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tuneworth.core.status import Outcome
from tuneworth.core.struct import Struct
from tuneworth.store.changes import RecordDifferences, changes_since, data_digest
from tuneworth.store.libraries import require_unedited_code, require_versions
from tuneworth.store.records import (
    DamagedRecord,
    RecordHeader,
    Software,
    fingerprint,
    read_header,
    write_record,
)


@dataclass(frozen=True)
class EarlierFolder:
    """An earlier folder holds records of the same computation under another fingerprint."""

    path: Path
    software: Software
    changes: RecordDifferences


class RecordSet(Struct):
    """This class describes a set of records by all that decides their results.

    New records go to `folder`, whose name is the fingerprint of `settings` and `software`. Records
    in sibling folders are reused if nothing that decides a result has changed. `data` is the folder
    of the prepared dataset.
    """

    settings: Struct
    software: Software
    folder: Path
    data: Path
    keep_outdated: bool = False

    @classmethod
    def under(cls, parent: Path, settings: Struct, software: Software, **fields: Any) -> Self:
        """Return an instance whose folder lies in `parent` and is named by its fingerprint."""
        folder = parent / fingerprint(settings.as_json(), software.as_json())
        return cls(settings=settings, software=software, folder=folder, **fields)

    @cached_property
    def earlier(self) -> list[EarlierFolder]:
        """These are the sibling folders with the same settings and data, newest first."""
        same_settings = self._folders(f"{self.folder.name.split('-')[0]}-*")
        return [folder for folder in same_settings if not folder.changes.to_settings_or_data]

    @property
    def has_other_folders(self) -> bool:
        """This is true if there are records under any other fingerprint."""
        return bool(self._every_folder)

    def folders(self, outdated_too: bool | None = None) -> list[Path]:
        """Return the folders whose records can be used, in order of preference.

        `outdated_too` overrides `keep_outdated`, unless it is None.
        """
        keep = self.keep_outdated if outdated_too is None else outdated_too
        earlier = sorted(self.earlier, key=lambda folder: bool(folder.changes.causes))
        usable = [folder.path for folder in earlier if keep or not folder.changes.causes]
        return [self.folder, *usable]

    def find(self, name: str, outdated_too: bool | None = None) -> Path | None:
        """Return the path of the usable record with this file name, or None if there is none."""
        paths = (folder / name for folder in self.folders(outdated_too))
        return next((path for path in paths if path.exists()), None)

    def changes_for(self, name: str, path: Path | None) -> RecordDifferences | None:
        """Return what has changed since the record at `path` was made.

        Without a path, the most similar record of that name is compared instead. The result is None
        if the record has the current fingerprint, or if there is no record.
        """
        if path:
            matches = (folder.changes for folder in self.earlier if folder.path == path.parent)
            return next(matches, None)
        return min(
            (folder.changes for folder in self._every_folder if (folder.path / name).exists()),
            key=lambda changes: (len(changes.to_settings_or_data), len(changes.causes)),
            default=None,
        )

    def write(self, name: str, outcome: Outcome) -> Path:
        """Store an outcome as a record with the current header, and return its path."""
        header = RecordHeader(
            settings=self.settings.as_json(),
            software=self.software,
            fingerprint=self.folder.name,
            data_digest=data_digest(self.data),
        )
        write_record(self.folder / name, header, outcome)
        return self.folder / name

    def built_on(self, other: "RecordSet") -> Self:
        """Return a copy under which to store results that were computed from `other`'s records.

        If those records are outdated, the copy takes their software versions. Its records are then
        outdated too, and stop being used when the others do.
        """
        if not other.keep_outdated:
            return self
        outdated = [folder.software for folder in other.earlier if folder.changes.causes]
        if not outdated:
            return self
        software = self.software.but(
            methods=self.software.methods | outdated[0].methods,
            libraries=self.software.libraries | outdated[0].libraries,
            sampler=outdated[0].sampler or self.software.sampler,
        )
        if outdated[0].estimator:
            software = software.but(estimator=outdated[0].estimator)
        folder = self.folder.with_name(fingerprint(self.settings.as_json(), software.as_json()))
        return self.but(software=software, folder=folder)

    def require_planned_software(self) -> None:
        """Raise a UserError if the libraries or the code differ from those in the plan.

        Call it after all imports, so that no record names other code than that which made it.
        """
        require_versions(self.software.libraries)
        require_unedited_code()

    @cached_property
    def _every_folder(self) -> list[EarlierFolder]:
        return self._folders("*-*")

    def _folders(self, pattern: str) -> list[EarlierFolder]:
        """Return the sibling folders that match a pattern and hold a record, newest first."""
        others = set(self.folder.parent.glob(pattern)) - {self.folder}
        folders = []
        for path in sorted(others, key=os.path.getmtime)[::-1]:
            if header := _any_header(path):
                changes = changes_since(header, self.settings, self.software, self.data)
                folders.append(EarlierFolder(path, header.software, changes))
        return folders


def _any_header(folder: Path) -> RecordHeader | None:
    """Return the header of any undamaged record in a folder, since they all have the same."""
    for path in folder.glob("[!.]*.json"):
        with suppress(DamagedRecord):
            return read_header(path)
    return None
