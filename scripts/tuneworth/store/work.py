"""A piece of work that leaves records: all that decides them, and where they are found."""

import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from tuneworth.core.struct import Struct
from tuneworth.store.changes import Changes, changes_since, data_digest
from tuneworth.store.libraries import require_unedited_code, require_versions
from tuneworth.store.records import (
    DamagedRecord,
    Header,
    Outcome,
    Software,
    fingerprint,
    read_header,
    write_record,
)


@dataclass(frozen=True)
class EarlierFolder:
    """Records of the same work, under another fingerprint."""

    path: Path
    software: Software
    changes: Changes


class Work(Struct):
    settings: Struct
    software: Software
    folder: Path  # named by the fingerprint. New records go here
    data: Path  # the prepared dataset
    keep_outdated: bool = False

    @classmethod
    def under(cls, parent: Path, settings: Struct, software: Software, **fields: Any) -> Self:
        folder = parent / fingerprint(settings.as_json(), software.as_json())
        return cls(settings=settings, software=software, folder=folder, **fields)

    @cached_property
    def earlier(self) -> list[EarlierFolder]:
        """The folders with the same settings and data, newest first."""
        same_settings = self._folders(f"{self.folder.name.split('-')[0]}-*")
        return [folder for folder in same_settings if not folder.changes.to_settings_or_data]

    @property
    def has_other_folders(self) -> bool:
        """Whether it has records under any other fingerprint."""
        return bool(self._every_folder)

    def folders(self, outdated_too: bool | None = None) -> list[Path]:
        """Those whose records count, in order of preference."""
        keep = self.keep_outdated if outdated_too is None else outdated_too
        earlier = sorted(self.earlier, key=lambda folder: bool(folder.changes.causes))
        return [self.folder, *(one.path for one in earlier if keep or not one.changes.causes)]

    def find(self, name: str, outdated_too: bool | None = None) -> Path | None:
        paths = (folder / name for folder in self.folders(outdated_too))
        return next((path for path in paths if path.exists()), None)

    def changes_for(self, name: str, path: Path | None) -> Changes | None:
        """Those since the record at `path` or, if none counts, since the nearest that exists."""
        if path:
            return next((one.changes for one in self.earlier if one.path == path.parent), None)
        found = [one.changes for one in self._every_folder if (one.path / name).exists()]
        return min(
            found, key=lambda one: (len(one.to_settings_or_data), len(one.causes)), default=None
        )

    def write(self, name: str, outcome: Outcome) -> Path:
        header = Header(
            settings=self.settings.as_json(),
            software=self.software,
            fingerprint=self.folder.name,
            data_digest=data_digest(self.data),
        )
        write_record(self.folder / name, header, outcome)
        return self.folder / name

    def built_on(self, other: "Work") -> Self:
        """This work, as it must be stored if it uses the other's results.

        What rests on outdated records is outdated too, and stops counting when they do.
        """
        kept = [one.software for one in other.earlier if other.keep_outdated and one.changes.causes]
        if not kept:
            return self
        software = self.software.but(
            methods=self.software.methods | kept[0].methods,
            libraries=self.software.libraries | kept[0].libraries,
            sampler=kept[0].sampler or self.software.sampler,
        )
        folder = self.folder.with_name(fingerprint(self.settings.as_json(), software.as_json()))
        return self.but(software=software, folder=folder)

    def require_planned_software(self) -> None:
        """Call it once all is imported, so that no record claims other code than it ran."""
        require_versions(self.software.libraries)
        require_unedited_code()

    @cached_property
    def _every_folder(self) -> list[EarlierFolder]:
        return self._folders("*-*")

    def _folders(self, pattern: str) -> list[EarlierFolder]:
        others = set(self.folder.parent.glob(pattern)) - {self.folder}
        headers = {path: _any_header(path) for path in sorted(others, key=os.path.getmtime)[::-1]}
        return [
            EarlierFolder(
                path, one.software, changes_since(one, self.settings, self.software, self.data)
            )
            for path, one in headers.items()
            if one
        ]


def _any_header(folder: Path) -> Header | None:
    """The records of one folder share their header, so any that is whole will do."""
    for path in folder.glob("[!.]*.json"):
        with suppress(DamagedRecord):
            return read_header(path)
    return None
