"""Run one task in another process, and turn every way in which it can end into a value."""

import math
import multiprocessing
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import pebble

from tuneworth.core.errors import describe
from tuneworth.core.isolation import (
    MachineError,
    OutOfMemory,
    explain_exit,
    is_machine_fault,
    is_out_of_memory,
    timeout,
)
from tuneworth.core.status import Outcome, Status, StatusKind

Output = TypeVar("Output")
Result = TypeVar("Result", bound=Outcome)

# A pool checks this often, in seconds, for a crash, a timeout or a request to stop.
pebble.CONSTS.sleep_unit = 0.02


@dataclass(frozen=True)
class TaskFailure:
    status: Status
    traceback: str = ""  # This is empty unless the task raised an exception.


def in_own_process(work: Callable[[], Output], time_limit: float = math.inf) -> Output | Status:
    """Return what `work` returns in a forked process, or the status that says why it failed.

    Forking spares the imports, but is safe only in our own scripts, before OpenMP has started.
    """
    context = multiprocessing.get_context("fork")
    pool = pebble.ProcessPool(1, 0, _start_forked_worker, (work, os.getpid()), context)
    try:
        future = pool.schedule(_run_forked_work, [time_limit], {}, finite_or_none(time_limit))
        outcome: Output | TaskFailure | MachineError = outcome_of(future, time_limit)
    finally:
        pool.stop()  # type: ignore[no-untyped-call]
        pool.join()
    if isinstance(outcome, MachineError):
        raise outcome
    return outcome.status if isinstance(outcome, TaskFailure) else outcome


def run_isolated(work: Callable[[], Result], kind: type[Result], time_limit: float) -> Result:
    """Return what `work` returns in a forked process, or a `kind` whose status says why not."""
    started = time.monotonic()
    outcome = in_own_process(work, time_limit)
    if isinstance(outcome, Status) and outcome.kind == StatusKind.TIMEOUT:
        return kind(status=outcome, timed_out_at=time_limit, seconds=time_limit)
    result = kind(status=outcome) if isinstance(outcome, Status) else outcome
    return result.but(seconds=result.seconds or round(time.monotonic() - started, 3))


def finite_or_none(seconds: float) -> float | None:
    return None if math.isinf(seconds) else seconds


def outcome_of(future: futures.Future[Any], time_limit: float) -> Any:
    """Wait for a task, and return its output, a `TaskFailure` or a `MachineError`."""
    try:
        return future.result()
    except TimeoutError:
        return TaskFailure(timeout(time_limit))
    except pebble.ProcessExpired as death:
        cause = explain_exit(death.exitcode)
        return TaskFailure(cause) if isinstance(cause, Status) else cause
    except futures.BrokenExecutor:
        return OutOfMemory("an idle training process died, probably for lack of memory")


# The functions below run in the worker.


def end_with_parent(parent_pid: int) -> None:
    """Make this process end as soon as it is told to, or its parent is gone."""

    def watch() -> None:
        _wait_for_parent(parent_pid)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A handler would wait for compiled code.


def _wait_for_parent(parent_pid: int) -> None:
    """Return once the process that started this one has ended."""
    if sys.platform == "win32":
        # On Windows, os.getppid goes on naming a parent that has ended.
        import psutil

        with suppress(psutil.NoSuchProcess):
            psutil.Process(parent_pid).wait()
    else:
        while os.getppid() == parent_pid:
            time.sleep(0.2)


def run_catching_errors(work: Callable[[], object], time_limit: float) -> object:
    """Return the output of `work`. An exception returns as text, since not all can be pickled."""
    started = time.monotonic()
    try:
        output = work()
    except (Exception, SystemExit) as error:
        if is_machine_fault(error):
            return (OutOfMemory if is_out_of_memory(error) else MachineError)(describe(error))
        return TaskFailure(Status.of_error(error), traceback.format_exc())
    # The pool looks at the clock only now and then, and chance must not decide a timeout.
    return output if time.monotonic() - started <= time_limit else TaskFailure(timeout(time_limit))


_forked_work: Callable[[float], object]


def _start_forked_worker(work: Callable[[], object], parent_pid: int) -> None:
    global _forked_work
    end_with_parent(parent_pid)
    _forked_work = partial(run_catching_errors, work)


def _run_forked_work(time_limit: float) -> object:
    return _forked_work(time_limit)
