"""Keep a decision and the caller's process from changing each other's settings."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import sklearn
from threadpoolctl import ThreadpoolController


class _ProcessWideSettings:
    """Settings that all threads share. The first decision to start saves them, and the last
    one to end restores them, so that calls which overlap in threads leave nothing behind.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._restore = threading.Lock(), 0, ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._restore.enter_context(warnings.catch_warnings())
                # The workers need the cores, and a sum's last digits depend on its threads.
                self._restore.enter_context(_thread_pools().limit(limits=1, user_api="blas"))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._restore.close()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


_process_wide_settings = _ProcessWideSettings()


@contextmanager
def apart_from_the_caller() -> Iterator[None]:
    ours = {"transform_output": "default", "enable_metadata_routing": False}
    with _process_wide_settings, sklearn.config_context(**ours):
        yield
