"""These helpers make a process start and exit quickly, which dominates a small study's time."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from tuneworth.core.errors import exit_on_user_error

# scikit-learn and Keras import these wherever they are installed, for features that we do not use.
_OPTIONAL_LIBRARIES = ("pandas", "pyarrow", "matplotlib")
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


@contextmanager
def as_script() -> Iterator[None]:
    """Run the body of a script with rare garbage collection and one-line user errors.

    Use it only in a process of our own, since it changes the garbage collector's settings.
    """
    collect_garbage_rarely()
    with exit_on_user_error():
        yield


def collect_garbage_rarely() -> None:
    """Make garbage collection rare, and skip it at exit.

    Most objects belong to imported libraries or to the plan, and live until the process ends.
    """
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


@contextmanager
def importing_libraries() -> Iterator[None]:
    """Collect no garbage in this block, and never examine the objects that exist at its end.

    The numeric libraries create many objects when they are imported, and those are never freed.
    Use this only in a process of our own.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def extras_hidden() -> Iterator[None]:
    """Make pandas, pyarrow and matplotlib seem uninstalled to the imports in this block.

    Code that runs after the block can still import them.
    """
    hidden = [name for name in _OPTIONAL_LIBRARIES if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in hidden:
            del sys.modules[name]
