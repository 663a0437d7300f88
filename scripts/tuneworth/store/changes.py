"""What has changed since a record was made, in words, and whether the record still counts."""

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
from tuneworth.store.records import Code, Header, Software

_VALUE_KEYS = ("task", "labels", "positive", "stratify")
_COLUMN_KEYS = ("name", "kind", "levels")


@dataclass(frozen=True)
class Changes:
    to_settings_or_data: list[str]  # the record answers another question, and never counts
    to_software: list[str]  # the record is outdated, and counts only if the user keeps it
    awaits_reading: bool = False  # the reader has changed, and has not read the dataset yet

    @property
    def causes(self) -> list[str]:
        return self.to_settings_or_data or self.to_software


def changes_since(header: Header, settings: Struct, software: Software, data: Path) -> Changes:
    old, question = header.software, list(_changed_values(header.settings, settings.as_json()))
    awaits_reading = False
    is_overridden = old.reader.overrides != software.reader.overrides
    if not question and (is_overridden or _changed_code(old.reader, software.reader)):
        before = header.data_digest or data_digest(data.with_name(header.prepared_as or "none"))
        if before is None:
            question = ["the reader changed, and the values that it read before were deleted"]
        elif data_digest(data) not in (None, before):
            question = ["the dataset's values are now read differently"]
        awaits_reading = data_digest(data) is None
    changed = _changed_code(old, software)
    changed += ["the code of your estimator changed"] * (old.estimator != software.estimator)
    changed += ["the code of your sampler changed"] * (old.sampler != software.sampler)
    changed += [
        f"the definition of {name} changed" for name in _differing(old.metrics, software.metrics)
    ]
    return Changes(question, changed, awaits_reading)


def data_digest(folder: Path) -> str | None:
    """A digest of a prepared dataset's values, or None if they are missing or damaged."""
    arrays, summary = folder / "arrays.npz", folder / "summary.json"
    try:
        return _digest_values(arrays.resolve(), summary.resolve(), arrays.stat().st_ctime_ns)
    except (FileNotFoundError, zipfile.BadZipFile, ValueError, KeyError):
        return None


@cache
def _digest_values(arrays: Path, summary: Path, changed_at: int) -> str:
    with zipfile.ZipFile(arrays) as archive:
        # Where a row stands in its file is none of its values.
        names = [name for name in archive.namelist() if name != "row_numbers.npy"]
        checksums = [_checksum(archive, name) for name in names]
    facts = json.loads(summary.read_bytes())
    columns = [[column.get(key) or None for key in _COLUMN_KEYS] for column in facts["columns"]]
    # The classes 1.0 and 1 train alike.
    facts["labels"] = [
        int(x) if isinstance(x, float) and x % 1 == 0 else x for x in facts["labels"]
    ]
    return digest([checksums, columns, [facts[key] for key in _VALUE_KEYS]])


def _checksum(archive: zipfile.ZipFile, name: str) -> str:
    with archive.open(name) as member:
        return hashlib.file_digest(cast(zipfile.ZipExtFile, member), "sha256").hexdigest()


def _changed_code(old: Code, new: Code) -> list[str]:
    # A plan names every splitter that its table may get. One that a record lacks, it did not use.
    unused = {name for name in new.methods.keys() - old.methods if name.startswith("splitter ")}
    methods = [one for one in _differing(current_versions(old), new.methods) if one not in unused]
    return [f"the code of “{name}” changed" for name in methods] + [
        f"{name} {old.libraries.get(name)} became {new.libraries.get(name)}"
        for name in _differing(old.libraries, new.libraries)
    ]


def current_versions(code: Code) -> dict[str, str]:
    """A record may hold a digest that versions.yaml has come to know since."""
    return {name: version_of(name, stored) for name, stored in code.methods.items()}


def _changed_values(old: Any, new: Any, where: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in _differing(old, new):
            yield from _changed_values(old.get(key), new.get(key), f"{where}.{key}".lstrip("."))
    elif where == "dataset.checksum":
        yield "the dataset's file changed"
    else:
        yield f"{where} {json.dumps(old)} became {json.dumps(new)}"


def _differing(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    """By their JSON, since 1 and 1.0 are equal to Python and not to scikit-learn."""
    keys = sorted(old.keys() | new.keys())
    return [key for key in keys if canonical(old.get(key)) != canonical(new.get(key))]
