"""Faults that the user can mend, and how they reach the terminal."""

import difflib
import errno
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # the exit code, as shells give it after Ctrl-C
_NO_SPACE = [errno.ENOSPC, errno.EDQUOT]
_NOT_WRITABLE = [errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR]
_REMEDIES = {
    **dict.fromkeys(_NO_SPACE, "Free some space, and run again."),
    **dict.fromkeys(_NOT_WRITABLE, "Use a folder that you can write to."),
}


class UserError(Exception):
    """A fault in the user's input. Its message names the cause, so it needs no traceback."""


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        sys.exit(f"tuneworth: {error}")
    except MemoryError:
        sys.exit("tuneworth: out of memory. Use fewer cores, less data or a larger machine.")
    except OSError as error:
        if error.errno not in _REMEDIES:
            raise
        where = f" ({error.filename})" if error.filename else ""
        sys.exit(f"tuneworth: {error.strerror}{where}. {_REMEDIES[error.errno]}")
    except KeyboardInterrupt:
        print("tuneworth: interrupted.", file=sys.stderr)
        sys.exit(INTERRUPTED)


def disk_fault(message: str) -> str | None:
    """The cause and its remedy, if another program's message quotes a fault of the disk."""
    quoted = re.search(r"\[Errno (\d+)\] ([^)\n]*)", message)
    if quoted and int(quoted[1]) in _REMEDIES:
        return f"{quoted[2]}. {_REMEDIES[int(quoted[1])]}"
    return None


def suggest(name: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid name nearest to a wrong one."""
    by_folded = {option.casefold(): option for option in valid}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    shown = list(by_folded.values())[:12]
    return f"Choose from: {', '.join(shown)}{', ...' if len(by_folded) > len(shown) else '.'}"


def match_name(name: str, valid: Iterable[str], what: str) -> str:
    """The valid spelling of a name that may differ in letter case or outer spaces."""
    options = list(valid)
    if name in options:
        return name
    alike = [option for option in options if option.casefold() == name.strip().casefold()]
    if len(alike) == 1:
        return alike[0]
    if alike:
        raise UserError(f"{what} {name!r} could be any of {alike}. Spell it exactly.")
    raise UserError(f"unknown {what} {name!r}. {suggest(name, options)}")


def describe(error: BaseException) -> str:
    """An exception as one short line, for a record."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:300]
