"""This module finds the library versions that jobs are planned for, and checks them in a job."""

import math
import os
import re
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

import yaml

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import WORKFLOW
from tuneworth.store.code_digests import VersionedCode
from tuneworth.store.records import CodeVersions

# This environment variable holds the time at which the workflow read the code.
PLANNED_AT = "TUNEWORTH_PLANNED_AT"


@dataclass(frozen=True)
class Environment:
    """An environment describes the libraries and the user's modules with which jobs will run.

    With `conda`, jobs use the versions pinned in envs/ instead of this interpreter's. Versions in
    `given` override both. The user's own modules are looked for in `code_folders`.
    `keeps_outdated_shipped` says whether `keep_outdated` also applies to the shipped scores.
    """

    conda: bool = False
    code_folders: tuple[Path, ...] = ()
    given: Mapping[str, str | None] = field(default_factory=dict)
    keeps_outdated_shipped: bool = True

    def version(self, library: str) -> str | None:
        """Return the version of a library that jobs will import, or None if it is unknown."""
        if library in self.given:
            return self.given[library]
        pinned = _pinned_versions().get(library)
        return pinned if self.conda else installed_version(library) or pinned

    def code(self, methods: Iterable[VersionedCode], libraries: Iterable[str]) -> CodeVersions:
        """Return the versions of these methods and libraries, for a fingerprint."""
        return CodeVersions(
            methods={method.name: method.version for method in methods},
            libraries={name: self.version(name) for name in libraries},
        )


@cache
def _pinned_versions() -> dict[str, str]:
    """Return the version of each library that the files in envs/ install through pip."""
    pins = {}
    for env in sorted((WORKFLOW / "envs").glob("*.yaml")):
        for requirement in yaml.safe_load(env.read_bytes())["dependencies"][-1]["pip"]:
            name, _, version = requirement.split(";")[0].strip().partition("==")
            if not version:
                raise UserError(f"{env}: pin {name} as {name}==VERSION, so that records name it.")
            pins[library_name(name)] = version
    return pins


def library_name(distribution: str) -> str:
    """Return the name under which records list a distribution.

    A CPU-only build, such as xgboost-cpu, gives the same results as the usual one. Both have the
    usual name in records, so that changing from one to the other makes no record outdated.
    """
    return re.sub(r"[-_]cpu$", "", distribution)


@cache
def installed_version(library: str) -> str | None:
    """Return the installed version of a library or of its CPU-only build, or else None."""
    name = library_name(library)
    builds = []
    for distribution in (name, f"{name}-cpu"):
        with suppress(metadata.PackageNotFoundError):
            builds.append(metadata.distribution(distribution))
    if len({build.version for build in builds}) > 1:
        # Both builds install the same files, and Python imports those that were written last.
        builds.sort(key=_count_overwritten_files)
    return builds[0].version if builds else None


def _count_overwritten_files(distribution: metadata.Distribution) -> int:
    """Count a distribution's files that no longer have the size with which it installed them."""
    sizes = {Path(file.locate()): file.size for file in distribution.files or [] if file.size}
    return sum(not path.is_file() or path.stat().st_size != size for path, size in sizes.items())


def require_versions(planned: Mapping[str, str | None]) -> None:
    """Raise a UserError unless the planned library versions are installed.

    Otherwise results would be stored under a fingerprint that names other versions.
    """
    for library, version in planned.items():
        if version is not None and installed_version(library) != version:
            raise UserError(
                f"this job was planned for {library} {version}, but its Python has "
                f"{installed_version(library) or 'none'}. Install that version, or use --sdm conda."
            )


def require_unedited_code() -> None:
    """Raise a UserError if an imported module was edited after the workflow was planned."""
    planned_at = float(os.environ.get(PLANNED_AT, math.inf))
    for name, module in list(sys.modules.items()):
        file = Path(getattr(module, "__dict__", {}).get("__file__") or "")
        # A library is checked by its version instead, since conda installs it after planning.
        is_library = file.is_relative_to(sys.prefix) and not name.startswith("tuneworth")
        is_edited = (
            not is_library and file.is_file() and planned_at < file.stat().st_mtime <= time.time()
        )
        if is_edited and _is_on_the_path(name, file):
            raise UserError(f"{file} changed while the workflow ran. Run the workflow again.")


def _is_on_the_path(module: str, file: Path) -> bool:
    """Return whether a module's file lies in a folder of `sys.path`.

    A module that a library generates as it runs, as TensorFlow's AutoGraph does, lies elsewhere.
    """
    package_paths = [Path(folder, module.partition(".")[0]).resolve() for folder in sys.path]
    return any(
        file.resolve().with_suffix("").is_relative_to(package_path)
        for package_path in package_paths
    )
