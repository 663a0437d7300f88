"""Keep the digests of our own code between runs, since computing them takes over a second.

They are stored beside Python's bytecode, and follow its rules: an edit makes them outdated, and
nothing is stored if the folder is read-only or if PYTHONDONTWRITEBYTECODE is set.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tuneworth.core.seeds import digest
from tuneworth.store.files import write_text

# Some file systems give two edits the same time if they are less than this many seconds apart.
_TIME_RESOLUTION = 2


class _FolderState(NamedTuple):
    digest: str  # This covers the path, the size and the times of every file.
    last_edit: float


class DigestCache:
    """This cache holds values that depend only on the files in one folder and its subfolders."""

    def __init__(self, folder: Path, now: Callable[[], float] = time.time) -> None:
        self._folder = folder
        self._file = folder / "__pycache__/.digests.json"
        self._created = now()

    def get(self, key: str, compute: Callable[[], str]) -> str:
        """Return the value that is stored for the current files, or else compute and store it."""
        state, values = self._stored
        if key not in values:
            values[key] = compute()
            # After an edit, `compute` may still use what this process has read before it.
            is_unedited = self._state().last_edit < self._created - _TIME_RESOLUTION
            if is_unedited and not sys.dont_write_bytecode:
                with suppress(OSError):
                    write_text(self._file, json.dumps({state.digest: values}))
        return values[key]

    @cached_property
    def _stored(self) -> tuple[_FolderState, dict[str, str]]:
        """The state of the files at the first use, and the values that are stored for it."""
        state = self._state()
        try:
            return state, dict(json.loads(self._file.read_bytes())[state.digest])
        except (OSError, ValueError, KeyError, TypeError):
            return state, {}

    def _state(self) -> _FolderState:
        files, last_edit = [], 0.0
        for parent, subfolders, names in os.walk(self._folder):
            subfolders[:] = [name for name in subfolders if name != "__pycache__"]
            for name in names:
                with suppress(OSError):  # An editor's temporary file may be gone by now.
                    status = Path(parent, name).stat()
                    files.append([parent, name, status.st_size, status.st_mtime, status.st_ctime])
                    last_edit = max(last_edit, status.st_mtime, status.st_ctime)
        return _FolderState(digest(sorted(files)), last_edit)
