"""Runs fits in other processes, so that a hang or a crash in compiled code is outlived."""

import math
import multiprocessing
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

import cloudpickle
import pebble

from tuneworth.core.errors import describe
from tuneworth.core.start_up import collect_garbage_rarely
from tuneworth.core.status import Kind, Status
from tuneworth.store.isolation import (
    MachineError,
    OutOfMemory,
    explain_exit,
    is_machine_fault,
    is_out_of_memory,
    timeout,
)
from tuneworth.store.records import Result

Task = TypeVar("Task")
Made = TypeVar("Made")
Work = Callable[[Task], Made]

# Fits run side by side, each on one thread, which is quicker than sharing one fit out.
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
pebble.CONSTS.sleep_unit = 0.02  # how soon a pool notices a crash, or that it is to stop


@dataclass(frozen=True)
class Failed:
    status: Status
    trace: str = ""  # of the exception, if there was one


class Workers(Generic[Task, Made]):
    """A pool whose tasks each have a time limit, can each be stopped, and may each crash."""

    def __init__(
        self,
        load: Callable[[], Work[Task, Made]],
        count: int,
        last_try: bool = False,
        fork: bool = False,
    ) -> None:
        """Each worker calls `load` once, and what it returns for each task.

        Only on the `last_try` is a lack of memory a task's own failure. To `fork` spares the
        imports, but is safe only in a script of our own that has not used OpenMP yet.
        """
        self._count, self._last_try = count, last_try
        self._busy: dict[futures.Future[Any], tuple[Task, float]] = {}  # with its time limit
        context: Any = multiprocessing.get_context("fork") if fork else _fresh_processes()
        arguments = load if fork else cloudpickle.dumps(load), os.getpid()
        self._pool = pebble.ProcessPool(count, 0, _start_worker, arguments, context)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()

    @property
    def free(self) -> int:
        return self._count - len(self._busy)

    def wait_until_ready(self) -> None:
        try:
            self._pool.schedule(os.getpid).result()
        except (pebble.ProcessExpired, futures.BrokenExecutor) as error:
            raise MachineError("a training process died as it started. Is memory short?") from error

    def start(self, task: Task, time_limit: float = math.inf) -> None:
        future = self._pool.schedule(_run_task, [task, time_limit], {}, _unless_endless(time_limit))
        self._busy[future] = task, time_limit

    def cancel(self, is_unwanted: Callable[[Task], bool]) -> None:
        """A task that has begun takes its worker with it, and the pool starts another."""
        for future in [one for one, (task, _) in self._busy.items() if is_unwanted(task)]:
            del self._busy[future]
            future.cancel()

    def next_outcome(self, seconds: float = math.inf) -> tuple[Task, Made | Failed] | None:
        """The next task to end, and what it made or why it failed. None after so many seconds."""
        ended = futures.wait(self._busy, _unless_endless(seconds), futures.FIRST_COMPLETED).done
        if not ended:
            return None
        future = next(one for one in self._busy if one in ended)
        task, time_limit = self._busy.pop(future)
        outcome: Made | Failed | MachineError = _outcome_of(future, time_limit)
        if isinstance(outcome, OutOfMemory) and self._last_try:
            return task, Failed(Status(Kind.CRASH, str(outcome)))
        if isinstance(outcome, MachineError):
            raise outcome
        return task, outcome


def in_own_process(work: Callable[[], Made], time_limit: float = math.inf) -> Made | Status:
    """For the papers' studies, whose scripts may fork."""
    with Workers[None, Made](lambda: lambda _: work(), 1, fork=True) as workers:
        workers.start(None, time_limit)
        ended = workers.next_outcome()
    assert ended is not None
    return ended[1].status if isinstance(ended[1], Failed) else ended[1]


def run_isolated(work: Callable[[], Result], kind: type[Result], time_limit: float) -> Result:
    """What `work` returns, or a result of that kind whose status says why there is nothing."""
    started = time.monotonic()
    outcome = in_own_process(work, time_limit)
    if isinstance(outcome, Status) and outcome.kind == Kind.TIMEOUT:
        return kind(status=outcome, timed_out_at=time_limit, seconds=time_limit)
    result = kind(status=outcome) if isinstance(outcome, Status) else outcome
    return result.but(seconds=result.seconds or round(time.monotonic() - started, 3))


def _fresh_processes() -> Any:
    """Unlike the standard library's, loky's processes do not run the caller's script again."""
    from loky.backend import get_context

    return get_context("loky")


def _unless_endless(seconds: float) -> float | None:
    return None if math.isinf(seconds) else seconds


def _outcome_of(future: futures.Future[Any], time_limit: float) -> Any:
    try:
        return future.result()
    except TimeoutError:
        return Failed(timeout(time_limit))
    except pebble.ProcessExpired as death:
        cause = explain_exit(death.exitcode)
        return Failed(cause) if isinstance(cause, Status) else cause
    except futures.BrokenExecutor:
        return OutOfMemory("an idle training process died, probably for lack of memory")


# What follows runs in a worker.

_work: Work[Any, Any] | Exception


def _start_worker(load: Any, parent: int) -> None:
    global _work
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a handler would wait for compiled code
    try:
        if isinstance(load, bytes):
            os.environ.update(_ONE_THREAD)  # before the libraries are imported, which read it
            collect_garbage_rarely()
            load = cloudpickle.loads(load)
        _work = load()
    except Exception as error:  # the pool would start another worker, and so on for ever
        _work = error


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _run_task(task: object, time_limit: float) -> object:
    """An exception returns as text, since not every one can be pickled."""
    if isinstance(_work, Exception):
        return MachineError(f"a training process could not start ({describe(_work)}).")
    started = time.monotonic()
    try:
        made = _work(task)
    except (Exception, SystemExit) as error:
        if is_machine_fault(error):
            return (OutOfMemory if is_out_of_memory(error) else MachineError)(describe(error))
        return Failed(Status.of_error(error), traceback.format_exc())
    # The pool looks at the clock only now and then, and chance must not decide a timeout.
    return made if time.monotonic() - started <= time_limit else Failed(timeout(time_limit))
