"""One run at a time in an output_dir, whichever door it came through."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tuneworth.core.errors import UserError


@contextmanager
def locked(output_dir: Path) -> Iterator[None]:
    """The system lifts this lock when its process ends, however that happens."""
    (path := output_dir / "workflow/lock").parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(
                f"another run is using {output_dir}. Wait for it, or stop it."
            ) from None
        except OSError:
            pass  # some clusters' file systems have no locks
        yield
