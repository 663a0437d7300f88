"""Keep a decision and the caller's process from changing each other's settings."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import sklearn


class _SavedWarningFilters:
    """The first decision to start saves the warning filters, and the last one to end restores them.

    All threads share the filters, so `catch_warnings` blocks that overlap can leave some behind.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(warnings.catch_warnings())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


_saved_warning_filters = _SavedWarningFilters()


@contextmanager
def apart_from_the_caller() -> Iterator[None]:
    ours = {"transform_output": "default", "enable_metadata_routing": False}
    with _saved_warning_filters, sklearn.config_context(**ours):
        yield
