"""Checks that a job runs the libraries and the code that its fingerprint names."""

import math
import os
import sys
import time
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from pathlib import Path

from tuneworth.core.errors import UserError

PLANNED_AT = "TUNEWORTH_PLANNED_AT"  # the variable in which the workflow says when it read the code


@cache
def installed_version(library: str) -> str | None:
    for distribution in (library, f"{library}-cpu"):
        try:
            return metadata.version(distribution)
        except metadata.PackageNotFoundError:
            continue
    return None


def require_versions(planned: Mapping[str, str | None]) -> None:
    """Refuse to store results under a fingerprint that names other versions."""
    for library, version in planned.items():
        if version is not None and installed_version(library) != version:
            raise UserError(
                f"this job was planned for {library} {version}, but its Python has "
                f"{installed_version(library) or 'none'}. Install that version, or use --sdm conda."
            )


def require_unedited_code() -> None:
    """Refuse to go on if our code or the user's has changed since the workflow took its digest."""
    planned_at = float(os.environ.get(PLANNED_AT, math.inf))
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        # Libraries answer to their versions, and a conda env is built after planning.
        is_library = file.is_relative_to(sys.prefix) and not name.startswith("tuneworth")
        if not is_library and file.is_file() and planned_at < file.stat().st_mtime <= time.time():
            raise UserError(f"{file} changed while the workflow ran. Run the workflow again.")
