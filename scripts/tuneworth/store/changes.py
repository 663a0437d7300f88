"""This module finds what has changed since a record was made, and so whether it can be reused."""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

from tuneworth.core.seeds import canonical, digest
from tuneworth.core.struct import Struct
from tuneworth.store.code_digests import version_of
from tuneworth.store.libraries import library_name
from tuneworth.store.records import CodeVersions, RecordHeader, Software

_VALUE_KEYS = ("task", "labels", "positive", "stratify")
_COLUMN_KEYS = ("name", "kind", "levels")


@dataclass(frozen=True)
class RecordDifferences:
    """These lists describe, in words for the user, how a record differs from today's plan.

    A record with changes to its settings or data answers another question, and is never used. One
    with changes only to its software is outdated, and is used if the user sets `keep_outdated`.
    `awaits_reading` is true if the dataset's reader has changed and has not run yet, so that it is
    still unknown whether the values are the same.
    """

    to_settings_or_data: list[str]
    to_software: list[str]
    awaits_reading: bool = False

    @property
    def causes(self) -> list[str]:
        """These are the changes to the settings or data or, if there are none, to the software."""
        return self.to_settings_or_data or self.to_software


def changes_since(
    header: RecordHeader, settings: Struct, software: Software, data: Path
) -> RecordDifferences:
    """Compare a record's header with the planned settings, software and prepared dataset."""
    old = header.software
    to_settings_or_data = list(_changed_values(header.settings, settings.as_json()))
    awaits_reading = False
    overrides_differ = old.reader.overrides != software.reader.overrides
    if not to_settings_or_data and (overrides_differ or _changed_code(old.reader, software.reader)):
        old_digest = header.data_digest or data_digest(data.with_name(header.prepared_as or "none"))
        if old_digest is None:
            to_settings_or_data = [
                "the reader changed, and the values that it read before were deleted"
            ]
        elif data_digest(data) not in (None, old_digest):
            to_settings_or_data = ["the dataset's values are now read differently"]
        awaits_reading = data_digest(data) is None
    to_software = _changed_code(old, software)
    if old.estimator != software.estimator:
        to_software.append("the code of your estimator changed")
    if old.sampler != software.sampler:
        to_software.append("the code of your sampler changed")
    to_software += [
        f"the definition of {name} changed"
        for name in _differing_keys(old.metrics, software.metrics)
    ]
    return RecordDifferences(to_settings_or_data, to_software, awaits_reading)


def data_digest(folder: Path) -> str | None:
    """Return a digest of a prepared dataset's values, or None if they are missing or damaged."""
    arrays, summary = folder / "arrays.npz", folder / "summary.json"
    try:
        return _digest_values(arrays.resolve(), summary.resolve(), arrays.stat().st_ctime_ns)
    except (FileNotFoundError, zipfile.BadZipFile, ValueError, KeyError):
        return None


@cache
def _digest_values(arrays: Path, summary: Path, changed_at: int) -> str:
    """Compute the digest. `changed_at` only keeps the cache from answering for an older file."""
    with zipfile.ZipFile(arrays) as archive:
        # The rows' positions in the source file have no effect on a result.
        names = [name for name in archive.namelist() if name != "row_numbers.npy"]
        checksums = [_checksum(archive, name) for name in names]
    metadata = json.loads(summary.read_bytes())
    columns = [[column.get(key) or None for key in _COLUMN_KEYS] for column in metadata["columns"]]
    # The labels 1.0 and 1 give the same results.
    metadata["labels"] = [
        int(label) if isinstance(label, float) and label % 1 == 0 else label
        for label in metadata["labels"]
    ]
    return digest([checksums, columns, [metadata[key] for key in _VALUE_KEYS]])


def _checksum(archive: zipfile.ZipFile, name: str) -> str:
    with archive.open(name) as member:
        return hashlib.file_digest(cast(zipfile.ZipExtFile, member), "sha256").hexdigest()


def _changed_code(old: CodeVersions, new: CodeVersions) -> list[str]:
    """Describe each method and library whose version differs."""
    # A plan lists every splitter that a table may need. A record that lacks one did not use it.
    unused = {name for name in new.methods.keys() - old.methods if name.startswith("splitter ")}
    methods = [
        method
        for method in _differing_keys(current_versions(old), new.methods)
        if method not in unused
    ]
    # Earlier releases listed the libraries of a user's own code by names such as tensorflow_cpu.
    old_libraries = {library_name(name): version for name, version in old.libraries.items()}
    return [f"the code of “{name}” changed" for name in methods] + [
        f"{name} {old_libraries.get(name)} became {new.libraries.get(name)}"
        for name in _differing_keys(old_libraries, new.libraries)
    ]


def current_versions(code: CodeVersions) -> dict[str, str]:
    """Return the versions of a record's methods according to today's versions.yaml.

    A record may hold a digest that was given a version only after the record was written.
    """
    return {name: version_of(name, stored) for name, stored in code.methods.items()}


def _changed_values(old: Any, new: Any, dotted_key: str = "") -> Iterator[str]:
    """Describe each setting that differs, by its dotted key."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in _differing_keys(old, new):
            yield from _changed_values(
                old.get(key), new.get(key), f"{dotted_key}.{key}".lstrip(".")
            )
    elif dotted_key == "dataset.checksum":
        yield "the dataset's file changed"
    else:
        yield f"{dotted_key} {json.dumps(old)} became {json.dumps(new)}"


def _differing_keys(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """Return the keys whose values differ.

    Values are compared as JSON, since 1 and 1.0 are equal in Python but not to scikit-learn.
    """
    keys = sorted(old.keys() | new.keys())
    return [key for key in keys if canonical(old.get(key)) != canonical(new.get(key))]
