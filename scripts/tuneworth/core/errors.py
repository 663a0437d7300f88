"""This module defines the errors that a user can fix, and prints them without a traceback."""

import difflib
import errno
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

INTERRUPTED = 130  # Shells report this exit code after Ctrl-C.
_NO_SPACE = [errno.ENOSPC, errno.EDQUOT]
_NOT_WRITABLE = [errno.EROFS, errno.EACCES, errno.EPERM, errno.ENOTDIR]
_REMEDIES = {
    **dict.fromkeys(_NO_SPACE, "Free some space, and run again."),
    **dict.fromkeys(_NOT_WRITABLE, "Use a folder that you can write to."),
}


class UserError(Exception):
    """The user's input is wrong. The message names the cause, so no traceback is shown."""


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """Exit with a one-line message on a user error, a lack of memory or disk, or Ctrl-C."""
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
    """Return the cause and the remedy if another program's message quotes a disk error."""
    match = re.search(r"\[Errno (\d+)\] ([^)\n]*)", message)
    if match and int(match[1]) in _REMEDIES:
        return f"{match[2]}. {_REMEDIES[int(match[1])]}"
    return None


def suggest(name: str, valid: Iterable[str]) -> str:
    """Return a sentence that suggests the closest valid name, or lists some if none is close."""
    by_lowercase = {option.casefold(): option for option in valid}
    nearest = difflib.get_close_matches(name.casefold(), by_lowercase, n=1, cutoff=0.5)
    if nearest:
        return f"Did you mean {by_lowercase[nearest[0]]!r}?"
    shown = list(by_lowercase.values())[:12]
    return f"Choose from: {', '.join(shown)}{', ...' if len(by_lowercase) > len(shown) else '.'}"


def match_name(name: str, valid: Iterable[str], what: str) -> str:
    """Return the valid name that equals `name` apart from case and surrounding spaces.

    If there is none, or more than one, a UserError is raised that refers to the name as `what`.
    """
    options = list(valid)
    if name in options:
        return name
    matches = [option for option in options if option.casefold() == name.strip().casefold()]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise UserError(f"{what} {name!r} could be any of {matches}. Spell it exactly.")
    raise UserError(f"unknown {what} {name!r}. {suggest(name, options)}")


def describe(error: BaseException) -> str:
    """Return an exception's type and message as one line that is short enough for a record."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}"[:300]
