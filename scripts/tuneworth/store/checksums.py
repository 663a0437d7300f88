"""The checksums of large data files are cached, so that each start need not read the files."""

import time
from contextlib import suppress
from pathlib import Path

from tuneworth.core.seeds import digest
from tuneworth.core.struct import Struct
from tuneworth.store.files import file_checksum, file_state
from tuneworth.store.records import DamagedRecord, read_record, write_record

FOLDER = Path(".snakemake/tuneworth/checksums")
LARGE_BYTES = 10**7
# File systems round timestamps, so a file younger than this could change again unnoticed.
SETTLING_SECONDS = 3


class CachedChecksum(Struct):
    """A cached checksum is valid while its file has this `file_state`."""

    state: str
    sha256: str


def remembered_checksum(path: Path) -> str:
    """Return a file's SHA-256 checksum, from the cache if the file is large and unchanged.

    The job that reads the file still checks its bytes against this checksum.
    """
    status = path.stat()
    cache_file = FOLDER / f"{digest(str(path.resolve()))}.json"
    is_settled = time.time() - status.st_ctime > SETTLING_SECONDS
    if status.st_size < LARGE_BYTES or not is_settled:
        return file_checksum(path)
    with suppress(OSError, DamagedRecord):
        if (cached := read_record(cache_file, CachedChecksum)).state == file_state(status):
            return cached.sha256
    checksum = file_checksum(path)
    with suppress(OSError):  # `tuneworth status` must work in a read-only folder.
        write_record(cache_file, CachedChecksum(state=file_state(status), sha256=checksum))
    return checksum
