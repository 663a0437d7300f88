"""What tells a fault of the machine, which another try may mend, from a fault of a model."""

import errno
import signal
from collections.abc import Callable
from typing import TypeVar

from tuneworth.core.errors import UserError
from tuneworth.core.status import Kind, Status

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


def explain_exit(code: int) -> Status | MachineError:
    if code >= 0:
        return Status(Kind.CRASH, f"the process exited with code {code}")
    name = signal.Signals(-code).name
    if -code == signal.SIGKILL:  # as the kernel ends a process that takes too much memory
        return OutOfMemory("the training process got SIGKILL, probably for lack of memory")
    if -code in _OUTSIDE_SIGNALS:
        return MachineError(f"the training process was stopped by {name}")
    return Status(Kind.CRASH, f"the process died of {name}")
