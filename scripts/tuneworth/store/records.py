"""A record is a JSON file of results, with a format version, that is written atomically."""

import lzma
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import from_json

from tuneworth.core.errors import UserError, describe
from tuneworth.core.seeds import canonical, digest
from tuneworth.core.status import Outcome
from tuneworth.core.struct import Struct
from tuneworth.store.files import read_bytes, write_text
from tuneworth.store.migrations import migrate_header

FORMAT = 4
Stored = TypeVar("Stored", bound=Struct)


class CodeVersions(Struct):
    """This class holds the versions of the methods and libraries behind a result."""

    methods: dict[str, str]  # A method that versions.yaml does not list has its digest here.
    libraries: dict[str, str | None]
    # For a dataset's reader, these are the config keys that override its automatic choices. When
    # they change, records are still used if the prepared values are the same.
    overrides: dict[str, Any] = {}


class Software(CodeVersions):
    """The software is everything that decides a result, apart from its settings and data."""

    reader: CodeVersions  # This code prepared the dataset.
    # These two hold the digests of the user's files that define an estimator or a sampler.
    estimator: list[str] = []
    sampler: list[str] = []
    metrics: dict[str, str] = {}  # This has each metric's kind of prediction and its direction.


class RecordHeader(Struct):
    """The header is the part of a training record that says how it was made."""

    settings: dict[str, Any]  # They are untyped, since another release may have written them.
    software: Software
    fingerprint: str
    data_digest: str | None = None  # This is the digest of the prepared dataset's values.
    prepared_as: str | None = None  # Format 1 has no digest, and this names its prepared folder.


Result = TypeVar("Result", bound=Outcome)


class CheckResult(Struct):
    """A check before training writes this, with the notes that the user should see."""

    notes: list[str]


class DamagedRecord(UserError):
    """A record cannot be parsed, or contradicts its folder or its file name."""

    def __init__(self, path: Path, cause: str) -> None:
        self.fault = f"{path} is damaged ({cause})."
        super().__init__(
            f"{self.fault} Delete it and run the workflow again: only what it held is recomputed."
        )


def fingerprint(settings: Any, software: Any) -> str:
    """Return a digest of the settings and data, joined to a digest of the software."""
    return f"{digest(settings)}-{digest(software)[:8]}"


def same_settings(first: str, second: str) -> bool:
    """Return whether two fingerprints have the same settings and data, whatever their code."""
    return first.partition("-")[0] == second.partition("-")[0]


def numbered(number: int) -> str:
    """Return the file name of the record of a replicate or a repeat."""
    return f"{number:03d}.json"


def write_record(path: Path, *parts: Struct) -> None:
    """Write the fields of all the parts to one JSON file, together with the format version."""
    keys = {key: value for part in parts for key, value in part.as_json().items()}
    write_text(path, canonical(keys | {"format": FORMAT}) + "\n")


def read_record(path: Path, kind: type[Stored]) -> Stored:
    """Read and validate a JSON file that `write_record` wrote from a single part."""
    with _parsed(path) as (keys, _):
        return kind.model_validate(keys)


def read_header(path: Path) -> RecordHeader:
    """Read a training record's header, translated to the current format."""
    with _parsed(path) as (keys, version):
        return RecordHeader.model_validate(migrate_header(_pop_header(keys, path), version))


def read_result(path: Path, kind: type[Result]) -> Result:
    """Read a training record's outcome, and check its fingerprint against its folder's name."""
    with _parsed(path) as (keys, _):
        _pop_header(keys, path)
        result = kind.model_validate(keys)
    if not result.belongs_in(path.name):
        raise DamagedRecord(path, "it holds another file's results")
    return result


def read_if_whole(path: Path | None, kind: type[Result]) -> Result | None:
    """Read an outcome, or return None if the record is missing or damaged.

    This is for callers that can compute the record again. Damage is reported on standard error.
    """
    try:
        return read_result(path, kind) if path else None
    except DamagedRecord as damage:
        _print_once(f"{damage.fault} It counts as missing.")
        return None


@cache
def _print_once(text: str) -> None:
    print(text, file=sys.stderr)


def _pop_header(keys: dict[str, Any], path: Path) -> dict[str, Any]:
    """Remove and return the header's keys, after checking the record's fingerprint."""
    recomputed = fingerprint(keys["settings"], keys["software"])
    if not recomputed == keys["fingerprint"] == path.parent.name:
        raise DamagedRecord(path, "it was made with other settings than its folder's")
    return {key: keys.pop(key) for key in RecordHeader.model_fields if key in keys}


@contextmanager
def _parsed(path: Path) -> Iterator[tuple[dict[str, Any], int]]:
    """Yield a record's keys and format version, and turn any fault into a DamagedRecord."""
    try:
        keys = from_json(read_bytes(path), allow_inf_nan=False)
        if (version := keys.pop("format")) > FORMAT:
            raise UserError(f"{path} has record format {version}. Upgrade tuneworth.")
        yield keys, version
    except ValidationError as error:
        fault = error.errors()[0]
        raise DamagedRecord(path, f"{fault['loc'][-1]}: {fault['msg']}") from error
    except (ValueError, KeyError, TypeError, AttributeError, lzma.LZMAError) as error:
        raise DamagedRecord(path, describe(error)) from error
