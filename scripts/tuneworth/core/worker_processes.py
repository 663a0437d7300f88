"""This module starts worker processes, and keeps idle ones for a minute for reuse.

Starting one means importing the numeric libraries, which takes longer than most fits.
"""

import os
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterable
from concurrent import futures
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import pebble
from loky.backend import get_context

from tuneworth.core.errors import describe
from tuneworth.core.extensions import PACKAGE
from tuneworth.core.isolation import MachineError, OutOfMemory
from tuneworth.core.start_up import collect_garbage_rarely, importing_libraries
from tuneworth.core.worker_tasks import end_with_parent, finite_or_none, run_catching_errors

IDLE_SECONDS = 60
# Fits run side by side on one thread each, which is quicker than sharing out one fit. LightGBM and
# joblib ignore OpenMP's variable, and ask loky for the number of cores.
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1"
)


class WorkerSetup(NamedTuple):
    """This holds what a worker must have before its first task."""

    pickled_loader: bytes  # The worker calls this function once, and its result for each task.
    import_path: list[str]
    working_directory: str
    environment: dict[str, str]

    @classmethod
    def of(cls, load: Callable[[], Callable[[Any], Any]]) -> "WorkerSetup":
        return cls(cloudpickle.dumps(load), list(sys.path), str(Path.cwd()), dict(os.environ))


class WorkerProcess:
    """A worker runs its tasks in order, and is replaced after a crash or a timeout."""

    def __init__(self) -> None:
        self._pool = _start_pool()
        self._has_setup = False

    def set_up(self, setup: WorkerSetup) -> futures.Future[float]:
        """Send the worker its setup. The future gives the seconds that its imports have taken."""
        if not self._pool.active:  # This happens when the worker is killed between two tasks.
            self.stop()
            self._pool = _start_pool()
        self._has_setup = True
        return self._pool.schedule(_set_up, [setup])

    def submit(self, setup: WorkerSetup, task: object, time_limit: float) -> futures.Future[Any]:
        if not (self._has_setup and self._pool.active):
            self.set_up(setup)
        return self._pool.schedule(_run_task, [task, time_limit], {}, finite_or_none(time_limit))

    def import_in_advance(self, modules: Iterable[str]) -> None:
        self._pool.schedule(_import_modules, [list(modules)])

    def note_replaced(self) -> None:
        """Note that the pool has started a new process, which needs the setup again."""
        self._has_setup = False

    def release(self) -> None:
        """Keep this worker for later use, unless it has imported code that the user may edit."""
        self._has_setup = False
        try:
            is_reusable = self._pool.schedule(_forget_setup).result(timeout=1)
        except (TimeoutError, RuntimeError, OSError):
            is_reusable = False
        if is_reusable:
            _idle_workers.add(self)
        else:
            self.stop()

    def stop(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()


class _IdleWorkers:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._timers: dict[WorkerProcess, threading.Timer] = {}

    def __len__(self) -> int:
        return len(self._timers)

    def add(self, worker: WorkerProcess) -> None:
        timer = threading.Timer(IDLE_SECONDS, self._stop_if_idle, [worker])
        timer.daemon = True
        with self._lock:
            self._timers[worker] = timer
        timer.start()

    def take(self) -> WorkerProcess | None:
        with self._lock:
            if not self._timers:
                return None
            worker, timer = self._timers.popitem()
        timer.cancel()
        return worker

    def _stop_if_idle(self, worker: WorkerProcess) -> None:
        with self._lock:
            is_idle = self._timers.pop(worker, None) is not None
        if is_idle:
            worker.stop()


_idle_workers = _IdleWorkers()
if hasattr(os, "register_at_fork"):  # A forked child cannot use its parent's workers.
    os.register_at_fork(after_in_child=_idle_workers.__init__)  # type: ignore[misc]


def take_worker() -> WorkerProcess:
    return _idle_workers.take() or WorkerProcess()


def start_workers_in_advance(count: int, modules: Iterable[str]) -> None:
    """Have `count` workers import these modules, while the caller is still reading its data."""
    for _ in range(count - len(_idle_workers)):
        worker = WorkerProcess()
        worker.import_in_advance(modules)
        _idle_workers.add(worker)


def _start_pool() -> pebble.ProcessPool:
    # Unlike the standard library's processes, loky's do not run the caller's script again.
    return pebble.ProcessPool(1, 0, _start_worker, (os.getpid(),), get_context("loky"))


# The functions below run in the worker.

_work: Callable[[Any], Any] | Exception | None = None
_import_seconds = 0.0


def _start_worker(parent_pid: int) -> None:
    end_with_parent(parent_pid)
    os.environ.update(_ONE_THREAD)  # The libraries read these when they are imported.
    collect_garbage_rarely()
    # An estimator's training log would be repeated for every fold of every trial.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _import_modules(modules: list[str]) -> None:
    global _import_seconds
    started = time.monotonic()
    with importing_libraries():
        for module in modules:
            import_module(module)
    _import_seconds += time.monotonic() - started


def _set_up(setup: WorkerSetup) -> float:
    global _work, _import_seconds
    started, modules = time.monotonic(), len(sys.modules)
    try:
        sys.path[:] = setup.import_path
        os.chdir(setup.working_directory)
        os.environ.clear()
        os.environ.update(setup.environment | _ONE_THREAD)
        _work = cloudpickle.loads(setup.pickled_loader)()
    except Exception as error:
        _work = error
    if len(sys.modules) > modules:
        _import_seconds += time.monotonic() - started
    return _import_seconds


def _run_task(task: object, time_limit: float) -> object:
    if _work is None:
        return OutOfMemory("a training process died as it started, probably for lack of memory")
    if isinstance(_work, Exception):
        return MachineError(f"a training process could not start ({describe(_work)}).")
    return run_catching_errors(partial(_work, task), time_limit)


def _forget_setup() -> bool:
    """Free the last setup's data, and return whether only libraries have been imported."""
    global _work
    _work = None
    folders = (str(PACKAGE), sysconfig.get_path("stdlib"))
    files = (getattr(module, "__dict__", {}).get("__file__") for module in sys.modules.values())
    return all(
        file.startswith(folders) or "site-packages" in file or "dist-packages" in file
        for file in list(files)
        if isinstance(file, str) and os.path.isabs(file)  # noqa: PTH117
    )
