"""Run work in a child process, so that a hang or a crash in compiled code can be outlived."""

import errno
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from typing import TypeVar

from tuneworth.core.errors import UserError, describe
from tuneworth.core.status import Kind, Status
from tuneworth.store.records import Result

Made = TypeVar("Made")
OUT_OF_MEMORY = Status(Kind.CRASH, "out of memory on every try")
# These come from outside: a scheduler or the user.
_OUTSIDE_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGXCPU}


class MachineError(UserError):
    """The machine failed, not the model. Nothing is stored, and another try may succeed."""


class OutOfMemory(MachineError):
    pass


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    # XGBoost and LightGBM pass on C++'s exception as text, and TensorFlow has a class of its own.
    is_named = "bad_alloc" in str(error) or type(error).__name__ == "ResourceExhaustedError"
    return is_named or isinstance(error, MemoryError | OutOfMemory)


def is_machine_fault(error: BaseException) -> bool:
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return is_full or isinstance(error, MachineError) or is_out_of_memory(error)


def try_twice_for_memory(work: Callable[[], Made]) -> Made | None:
    """None if memory runs out both times. Once may be the fault of a neighbouring job."""
    for _ in range(2):
        try:
            return work()
        except Exception as error:
            if not is_out_of_memory(error):
                raise
    return None


def timeout(time_limit: float) -> Status:
    return Status(Kind.TIMEOUT, f"no result within {time_limit:g} s")


def run_isolated(work: Callable[[], Result], kind: type[Result], time_limit: float) -> Result:
    """What `work` returns, or a result of that kind whose status says why there is nothing."""
    started = time.monotonic()
    outcome = in_own_process(work, time_limit)
    if isinstance(outcome, Status) and outcome.kind == Kind.TIMEOUT:
        return kind(status=outcome, timed_out_at=time_limit, seconds=time_limit)
    result = kind(status=outcome) if isinstance(outcome, Status) else outcome
    return result.but(seconds=result.seconds or round(time.monotonic() - started, 3))


def in_own_process(work: Callable[[], Made], time_limit: float | None = None) -> Made | Status:
    context = multiprocessing.get_context("fork")  # the child inherits the imports and the data
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(work, sender))
    child.start()
    sender.close()
    try:
        if not receiver.poll(time_limit):
            return timeout(time_limit or 0)
        outcome: Made | Status | MachineError = receiver.recv()
    except EOFError:
        child.join()
        outcome = explain_exit(child.exitcode or 0)
    finally:
        child.kill()
        child.join()
        receiver.close()
    if isinstance(outcome, MachineError):
        raise outcome
    return outcome


def _serve(work: Callable[[], object], sender: Connection) -> None:
    follow_parent()
    try:
        sender.send(work())
    except Exception as error:
        if is_machine_fault(error):
            sender.send((OutOfMemory if is_out_of_memory(error) else MachineError)(describe(error)))
        else:
            sender.send(Status.of_error(error))


def follow_parent() -> None:
    """In a child: end when the parent does, or at Ctrl-C, and without a traceback."""
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def explain_exit(code: int) -> Status | MachineError:
    if code >= 0:
        return Status(Kind.CRASH, f"the process exited with code {code}")
    name = signal.Signals(-code).name
    if -code == signal.SIGKILL:  # as the kernel ends a process that takes too much memory
        return OutOfMemory("the training process got SIGKILL, probably for lack of memory")
    if -code in _OUTSIDE_SIGNALS:
        return MachineError(f"the training process was stopped by {name}")
    return Status(Kind.CRASH, f"the process died of {name}")
