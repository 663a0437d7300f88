"""Run work in a child process, so that a hang or a crash in compiled code can be outlived."""

import errno
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

from tuneworth.core.errors import describe
from tuneworth.core.status import Kind, Status
from tuneworth.store.records import Outcome, Result

_OUT_OF_RESOURCES = {errno.ENOSPC, errno.EDQUOT, errno.ENOMEM}
# These come from outside: the kernel's out-of-memory killer, a scheduler or the user.
_OUTSIDE_SIGNALS = {signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGXCPU}


class MachineError(Exception):
    """The machine failed, not the model. The job must fail and be retried, with nothing stored."""


def is_machine_fault(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in _OUT_OF_RESOURCES
    # XGBoost and LightGBM pass on C++'s out-of-memory exception as text.
    return isinstance(error, MemoryError | MachineError) or "bad_alloc" in str(error)


def run_isolated(work: Callable[[], Result], kind: type[Result], time_limit: float) -> Result:
    """What `work` returns, or a result of that kind whose status says why there is nothing."""
    context = multiprocessing.get_context("fork")  # the child inherits the imports and the data
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_serve, args=(work, sender))
    started = time.monotonic()
    child.start()
    sender.close()
    try:
        if not receiver.poll(time_limit):
            status = Status(Kind.TIMEOUT, f"no result within {time_limit:g} s")
            return kind(status=status, timed_out_at=time_limit, seconds=time_limit)
        outcome: Result | Status | MachineError = receiver.recv()
    except EOFError:
        child.join()
        outcome = _explain_exit(child.exitcode or 0)
    finally:
        child.kill()
        child.join()
        receiver.close()
    if isinstance(outcome, MachineError):
        raise outcome
    result = kind(status=outcome) if isinstance(outcome, Status) else outcome
    return result.but(seconds=result.seconds or round(time.monotonic() - started, 3))


def _serve(work: Callable[[], Outcome], sender: Connection) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        sender.send(work())
    except Exception as error:
        if is_machine_fault(error):
            sender.send(MachineError(describe(error)))
        else:
            sender.send(Status.of_error(error))


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _explain_exit(code: int) -> Status | MachineError:
    if code >= 0:
        return Status(Kind.CRASH, f"the process exited with code {code}")
    name = signal.Signals(-code).name
    if -code in _OUTSIDE_SIGNALS:
        return MachineError(f"the training process got {name}: out of memory, or cancelled")
    return Status(Kind.CRASH, f"the process died of {name}")
