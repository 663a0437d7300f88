"""What keeps a process cheap to start and to end. On small studies that is most of its time."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tuneworth.core.errors import exit_on_user_error

# scikit-learn and Keras import these wherever they are installed, for features that we do not use.
_EXTRAS = ("pandas", "pyarrow", "matplotlib")
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


@contextmanager
def as_script() -> Iterator[None]:
    """The body of a script. Only for a process of our own, since it sets the garbage collector."""
    collect_garbage_rarely()
    with exit_on_user_error():
        yield


def collect_garbage_rarely() -> None:
    """Most objects are libraries' code or the plan, which live until the process ends."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


@contextmanager
def extras_hidden() -> Iterator[None]:
    """What is imported meanwhile takes the extras for absent. Later code can still import them."""
    hidden = [name for name in _EXTRAS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
