"""The checksums of users' large files, remembered so that each start need not read them again."""

import time
from contextlib import suppress
from pathlib import Path

from tuneworth.core.seeds import digest
from tuneworth.core.struct import Struct
from tuneworth.store.files import file_checksum, file_state
from tuneworth.store.records import DamagedRecord, read_record, write_record

FOLDER = Path(".snakemake/tuneworth/checksums")
LARGE_BYTES = 10**7
# File systems round their times, so a file as young as this could change again unnoticed.
SETTLING_SECONDS = 3


class Remembered(Struct):
    state: str
    sha256: str


def remembered_checksum(path: Path) -> str:
    """The job that reads the file checks its bytes against this all the same."""
    status, note = path.stat(), FOLDER / f"{digest(str(path.resolve()))}.json"
    is_settled = time.time() - status.st_ctime > SETTLING_SECONDS
    if status.st_size < LARGE_BYTES or not is_settled:
        return file_checksum(path)
    with suppress(OSError, DamagedRecord):
        if (known := read_record(note, Remembered)).state == file_state(status):
            return known.sha256
    checksum = file_checksum(path)
    with suppress(OSError):  # `status` works in a folder that it cannot write to
        write_record(note, Remembered(state=file_state(status), sha256=checksum))
    return checksum
