"""A file lock keeps two runs from using the same output directory at once.

The workflow, the commands and the Python API all take this lock. It does without the package
filelock, because with `--sdm conda` only Snakemake's own dependencies are installed.
"""

import socket
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from tuneworth.core.errors import UserError
from tuneworth.core.struct import Struct
from tuneworth.store.files import file_state

_HELD_ELSEWHERE = PermissionError if sys.platform == "win32" else BlockingIOError


class _LockHolder(Struct):
    """The lock file records the host of its run, and the lock files that Snakemake made for it."""

    host: str
    # Each file's state is stored with its path, because a later run reuses the same paths.
    snakemake_locks: dict[Path, str]


@contextmanager
def locked(output_dir: Path, snakemake_locks: Iterable[Path] = ()) -> Iterator[None]:
    """Hold the lock of an output directory, or raise a UserError if another run holds it.

    The operating system releases this lock when the process ends. Snakemake's own lock files
    outlast a killed run, so they are recorded here for `lift_abandoned_locks`.
    """
    _lock_file(output_dir).parent.mkdir(parents=True, exist_ok=True)
    with _lock_file(output_dir).open("a") as file:
        if _try_lock(file) is False:
            raise UserError(f"another run is using {output_dir}. Wait for it, or stop it.")
        if states := {path: file_state(path.stat()) for path in snakemake_locks}:
            file.truncate(0)
            file.write(
                _LockHolder(host=socket.gethostname(), snakemake_locks=states).model_dump_json()
            )
            file.flush()
        yield


def lift_abandoned_locks(output_dir: Path) -> None:
    """Delete Snakemake's lock files if the run that made them was on this machine and has ended.

    The locks of a run on another machine stay, because there is no way to tell whether it has
    ended.
    """
    with suppress(OSError, ValueError), _lock_file(output_dir).open("r+") as file:
        holder = _LockHolder.model_validate_json(file.read())
        remaining = [
            path
            for path, state in holder.snakemake_locks.items()
            if path.exists() and file_state(path.stat()) == state
        ]
        if remaining and holder.host == socket.gethostname() and _try_lock(file):
            for path in remaining:
                path.unlink()


def _try_lock(file: TextIO) -> bool | None:
    """Try to lock a file without waiting, and return whether that succeeded.

    Return False if another process holds the lock, and None if the system does not support locks.
    """
    try:
        _lock(file)
    except (OSError, ImportError) as error:
        return False if isinstance(error, _HELD_ELSEWHERE) else None
    return True


def _lock(file: TextIO) -> None:
    """Lock a file until it is closed, or raise an OSError at once."""
    if sys.platform == "win32":
        import msvcrt

        file.seek(0)  # Windows locks a range of bytes, which starts at the current position.
        msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _lock_file(output_dir: Path) -> Path:
    return output_dir / "workflow/lock"
