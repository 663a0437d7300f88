"""One run at a time in an output_dir, whichever door it came through."""

import fcntl
import socket
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from tuneworth.core.errors import UserError
from tuneworth.core.struct import Struct
from tuneworth.store.files import file_state


class _Holder(Struct):
    """What the lock's file holds."""

    host: str
    snakemake_locks: dict[Path, str]  # each file's state, since a later run reuses the names


@contextmanager
def locked(output_dir: Path, snakemake_locks: Iterable[Path] = ()) -> Iterator[None]:
    """The system lifts this lock when its process ends. Snakemake's own outlast a killed run."""
    _lock_file(output_dir).parent.mkdir(parents=True, exist_ok=True)
    with _lock_file(output_dir).open("a") as file:
        if _take(file) is False:
            raise UserError(f"another run is using {output_dir}. Wait for it, or stop it.")
        if states := {path: file_state(path.stat()) for path in snakemake_locks}:
            file.truncate(0)
            file.write(_Holder(host=socket.gethostname(), snakemake_locks=states).model_dump_json())
            file.flush()
        yield


def lift_abandoned_locks(output_dir: Path) -> None:
    """Snakemake's, if their run was on this machine and is gone. Of another, nothing can tell."""
    with suppress(OSError, ValueError), _lock_file(output_dir).open("r+") as file:
        holder = _Holder.model_validate_json(file.read())
        left = [
            path
            for path, state in holder.snakemake_locks.items()
            if path.exists() and file_state(path.stat()) == state
        ]
        if left and holder.host == socket.gethostname() and _take(file):
            for path in left:
                path.unlink()


def _take(file: TextIO) -> bool | None:
    """False if another process holds it, and None on a file system that has no locks."""
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return False if isinstance(error, BlockingIOError) else None
    return True


def _lock_file(output_dir: Path) -> Path:
    return output_dir / "workflow/lock"
