"""Tell faults of the machine, which another try may mend, from faults of a model."""

import errno
import signal
from collections.abc import Callable
from typing import TypeVar

from tuneworth.core.errors import UserError
from tuneworth.core.operating_system import available_signals
from tuneworth.core.status import Status, StatusKind

Output = TypeVar("Output")
OUT_OF_MEMORY = Status(StatusKind.CRASH, "out of memory on every try")
KILLED = "the training process got SIGKILL, probably for lack of memory"
# A scheduler or the user sends these signals, so they say nothing about the model.
_OUTSIDE_SIGNALS = available_signals("SIGTERM", "SIGINT", "SIGHUP", "SIGXCPU")


class MachineError(UserError):
    """The machine failed, not the model. Nothing is stored, and another try may succeed."""


class OutOfMemory(MachineError):
    """Memory ran out, or a process was killed in the way that the kernel then kills one."""


def is_out_of_memory(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno == errno.ENOMEM
    # XGBoost and LightGBM pass on C++'s exception as text, and TensorFlow has a class of its own.
    is_named = "bad_alloc" in str(error) or type(error).__name__ == "ResourceExhaustedError"
    return is_named or isinstance(error, MemoryError | OutOfMemory)


def is_machine_fault(error: BaseException) -> bool:
    is_full = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    return is_full or isinstance(error, MachineError) or is_out_of_memory(error)


def try_twice_for_memory(work: Callable[[], Output]) -> Output | None:
    """Return what `work` returns, or None if memory runs out twice.

    The first time may be the fault of another job on the same machine.
    """
    for _ in range(2):
        try:
            return work()
        except Exception as error:
            if not is_out_of_memory(error):
                raise
    return None


def timeout(time_limit: float) -> Status:
    """Return the status of work that ran into its time limit."""
    return Status(StatusKind.TIMEOUT, f"no result within {time_limit:g} s")


def was_killed(status: Status) -> bool:
    """Return whether work ended because its process was killed from outside."""
    return status.kind == StatusKind.CRASH and (
        "SIGKILL" in status.cause or "process died," in status.cause
    )


def explain_exit(code: int) -> Status | MachineError:
    """Return why a worker process ended: a crash of the model, or a fault of the machine."""
    if code >= 0:
        return Status(StatusKind.CRASH, f"the process exited with code {code}")
    name = signal.Signals(-code).name
    if name == "SIGKILL":
        return OutOfMemory(KILLED)
    if -code in _OUTSIDE_SIGNALS:
        return MachineError(f"the training process was stopped by {name}")
    return Status(StatusKind.CRASH, f"the process died of {name}")
