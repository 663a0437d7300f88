"""Versions of installed libraries, read without importing them."""

from collections.abc import Mapping
from functools import cache
from importlib import metadata

from tuneworth.core.errors import UserError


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
