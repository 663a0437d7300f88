"""The libraries that jobs are planned to run with, and the checks that they really do."""

import math
import os
import sys
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import metadata
from pathlib import Path

import yaml

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import WORKFLOW
from tuneworth.store.code_digests import Method
from tuneworth.store.records import Code

PLANNED_AT = "TUNEWORTH_PLANNED_AT"  # the variable in which the workflow says when it read the code


@dataclass(frozen=True)
class Environment:
    conda: bool = False  # jobs run in envs/, and not with this interpreter's libraries
    code_folders: tuple[Path, ...] = ()  # where the user's own modules may lie
    given: Mapping[str, str | None] = field(default_factory=dict)  # versions to plan with instead
    keeps_outdated_shipped: bool = True  # whether `keep_outdated` reaches the shipped scores too

    def version(self, library: str) -> str | None:
        if library in self.given:
            return self.given[library]
        pinned = _pinned_versions().get(library)
        return pinned if self.conda else installed_version(library) or pinned

    def code(self, methods: Iterable[Method], libraries: Iterable[str]) -> Code:
        return Code(
            methods={method.name: method.version for method in methods},
            libraries={name: self.version(name) for name in libraries},
        )


@cache
def _pinned_versions() -> dict[str, str]:
    """What envs/ installs through pip, by library."""
    pins = {}
    for env in sorted((WORKFLOW / "envs").glob("*.yaml")):
        for requirement in yaml.safe_load(env.read_bytes())["dependencies"][-1]["pip"]:
            name, _, version = requirement.split(";")[0].strip().partition("==")
            if not version:
                raise UserError(f"{env}: pin {name} as {name}==VERSION, so that records name it.")
            pins[name.removesuffix("-cpu")] = version
    return pins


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
        # A library is checked by its version instead: a conda env is built after planning.
        is_library = file.is_relative_to(sys.prefix) and not name.startswith("tuneworth")
        is_new = (
            not is_library and file.is_file() and planned_at < file.stat().st_mtime <= time.time()
        )
        if is_new and _is_on_the_path(name, file):
            raise UserError(f"{file} changed while the workflow ran. Run the workflow again.")


def _is_on_the_path(module: str, file: Path) -> bool:
    """False for a module that a library writes as it runs, as TensorFlow's AutoGraph does."""
    places = [Path(folder, module.partition(".")[0]).resolve() for folder in sys.path]
    return any(file.resolve().with_suffix("").is_relative_to(place) for place in places)
