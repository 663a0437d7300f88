"""Records: strict JSON with a format version, each written whole or not at all."""

import json
from pathlib import Path
from typing import Any

from tuneworth.core.errors import UserError
from tuneworth.core.files import write_text
from tuneworth.core.seeds import canonical, digest

FORMAT = 1
Record = dict[str, Any]

OK = "ok"
DEFAULT_ARM = "default"


def write_record(path: Path, record: Record) -> None:
    write_text(path, canonical({**record, "format": FORMAT}) + "\n")


def read_record(path: Path, *required: str) -> Record:
    """The record at `path`, or an error that names it and the remedy."""
    try:
        record = json.loads(path.read_bytes(), parse_constant=_refuse_constant)
        if record["format"] > FORMAT:
            raise UserError(f"{path} has record format {record['format']}. Upgrade tuneworth.")
        for key in required:
            record[key]
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(path, f"{type(error).__name__}: {error}") from error
    return dict(record)


def read_result(path: Path) -> Record:
    """A training record, checked against the fingerprint that names its folder."""
    record = read_record(path, "status", "fingerprint", "settings", "software", "seconds")
    if not record["fingerprint"] == path.parent.name == fingerprint(record):
        raise _damaged(path, "it was made with other settings than its folder's")
    return record


def fingerprint(work: Record) -> str:
    """Two digests: of what was asked (settings and data), and of the code and libraries."""
    return f"{digest(work['settings'])}-{digest(work['software'])[:8]}"


def result_path(folder: Path, number: int) -> Path:
    return folder / f"{number:03d}.json"


def timed_out_below(record: Record, time_limit: float) -> bool:
    """Whether a record, or a job's receipt, holds a timeout that this limit might cure."""
    limit = record.get("timed_out_at")
    return limit is not None and limit < time_limit


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON number")


def _damaged(path: Path, cause: str) -> UserError:
    return UserError(
        f"the record {path} is damaged ({cause}). Delete it and run the workflow again: "
        "only what it held is recomputed."
    )
