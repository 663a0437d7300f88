"""This module says what the workflow needs of the operating system. The library needs no more
than Python does."""

import os
import signal

from tuneworth.core.errors import UserError


def available_signals(*names: str) -> list[signal.Signals]:
    """Return those of the named signals that this system has. Windows lacks most of them."""
    return [getattr(signal, name) for name in names if hasattr(signal, name)]


def require_unix() -> None:
    """Raise a UserError if this system cannot run the workflow, whose jobs use bash and fork."""
    if not hasattr(os, "fork"):
        raise UserError(
            "the workflow needs Linux or macOS, so on Windows run it in WSL. The commands decide, "
            "predict, audit and evidence work without it."
        )
