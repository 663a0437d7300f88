"""Records: strict JSON with a format version, each written whole or not at all."""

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
from tuneworth.core.status import Status
from tuneworth.core.struct import Struct
from tuneworth.store.files import read_bytes, write_text
from tuneworth.store.migrations import migrate_header

FORMAT = 3
Stored = TypeVar("Stored", bound=Struct)


class Code(Struct):
    methods: dict[str, str]  # each one's version, or its digest where versions.yaml has none
    libraries: dict[str, str | None]
    # Of a reader: the keys that undo its choices. As after an edit to it, records count if the
    # values that it prepares are the same.
    overrides: dict[str, Any] = {}


class Software(Code):
    """All that decides a result besides its settings."""

    reader: Code  # what prepared the dataset
    estimator: list[str] = []  # digests of the user's own files
    sampler: list[str] = []
    metrics: dict[str, str] = {}  # what each is computed from, and its direction


class Header(Struct):
    """The keys in which a training record says how it was made."""

    settings: dict[str, Any]  # as JSON, since they may be those of another version
    software: Software
    fingerprint: str
    data_digest: str | None = None  # of the prepared values
    prepared_as: str | None = None  # format 1 has no such digest, but implies the prepared folder


class Outcome(Struct):
    """The other keys of a training record. Each study adds its own."""

    status: Status
    seconds: float = 0
    timed_out_at: float | None = None

    def belongs_in(self, file_name: str) -> bool:
        """False for a record that was copied over another, and so would be taken for it."""
        return True

    def timed_out_below(self, time_limit: float) -> bool:
        return self.timed_out_at is not None and self.timed_out_at < time_limit


Result = TypeVar("Result", bound=Outcome)


class Checked(Struct):
    """The output of a check before training: what it found that the user should know."""

    notes: list[str]


class DamagedRecord(UserError):
    def __init__(self, path: Path, cause: str) -> None:
        self.fault = f"{path} is damaged ({cause})."
        super().__init__(
            f"{self.fault} Delete it and run the workflow again: only what it held is recomputed."
        )


def fingerprint(settings: Any, software: Any) -> str:
    """Two digests of JSON: of what was asked (settings and data), and of the code and libraries."""
    return f"{digest(settings)}-{digest(software)[:8]}"


def same_settings(first: str, second: str) -> bool:
    """Whether two fingerprints are of the same settings and data, whatever their code."""
    return first.partition("-")[0] == second.partition("-")[0]


def numbered(number: int) -> str:
    """The file name of a replicate's or a repeat's record."""
    return f"{number:03d}.json"


def write_record(path: Path, *parts: Struct) -> None:
    keys = {key: value for part in parts for key, value in part.as_json().items()}
    write_text(path, canonical(keys | {"format": FORMAT}) + "\n")


def read_record(path: Path, kind: type[Stored]) -> Stored:
    with _parsed(path) as (keys, _):
        return kind.model_validate(keys)


def read_header(path: Path) -> Header:
    """In today's format, whichever it was written in."""
    with _parsed(path) as (keys, version):
        return Header.model_validate(migrate_header(_pop_header(keys, path), version))


def read_result(path: Path, kind: type[Result]) -> Result:
    """A training record, checked against the fingerprint that names its folder."""
    with _parsed(path) as (keys, _):
        _pop_header(keys, path)
        result = kind.model_validate(keys)
    if not result.belongs_in(path.name):
        raise DamagedRecord(path, "it holds another file's results")
    return result


def read_if_whole(path: Path | None, kind: type[Result]) -> Result | None:
    """For work that can make the record again. A damaged one is named, and counts as missing."""
    try:
        return read_result(path, kind) if path else None
    except DamagedRecord as damage:
        _say_once(f"{damage.fault} It counts as missing.")
        return None


@cache
def _say_once(text: str) -> None:
    print(text, file=sys.stderr)


def _pop_header(keys: dict[str, Any], path: Path) -> dict[str, Any]:
    made_as = fingerprint(keys["settings"], keys["software"])
    if not made_as == keys["fingerprint"] == path.parent.name:
        raise DamagedRecord(path, "it was made with other settings than its folder's")
    return {key: keys.pop(key) for key in Header.model_fields if key in keys}


@contextmanager
def _parsed(path: Path) -> Iterator[tuple[dict[str, Any], int]]:
    """The keys and the format version. A fault in them becomes an error that names the file."""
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
