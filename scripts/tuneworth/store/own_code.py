"""Which libraries and which of the user's files a class runs, found without importing it."""

import ast
import hashlib
import sys
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from tuneworth.store.code_digests import imported_packages
from tuneworth.store.source_code import parse_source

_KNOWN = {
    "sklearn": "scikit-learn",
    **{name: name for name in ("xgboost", "lightgbm", "optuna", "deap", "numpy", "scipy")},
}


@dataclass(frozen=True)
class OwnCode:
    folder: Path | None  # where the user's module lies, if it is theirs
    digests: list[str]
    libraries: list[str]


@cache
def find_own_code(import_path: str, folders: tuple[Path, ...]) -> OwnCode:
    package = import_path.split(".")[0]
    folder = next((folder for folder in folders if _own_files(package, folder)), None)
    if folder is None:
        return OwnCode(None, [], distributions(package))
    pending, seen, digests, libraries = [package], set(), [], set()
    while pending:
        seen.add(package := pending.pop())
        files = _own_files(package, folder)
        libraries |= set() if files else set(distributions(package))
        for file in files:
            pending.extend(imported_packages(file) - seen - set(pending))
            source = ast.unparse(parse_source(file))
            digests.append(hashlib.sha256(source.encode()).hexdigest()[:16])
    return OwnCode(folder, sorted(digests), sorted(libraries))


def make_importable(folder: Path | None) -> None:
    if folder and str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))


def distributions(package: str) -> list[str]:
    """One that is not installed here may be pinned, under its own name, in a conda env."""
    return [_KNOWN[package]] if package in _KNOWN else _installed_packages().get(package, [package])


def _own_files(package: str, folder: Path) -> list[Path]:
    if package in _KNOWN:
        return []
    module = folder / f"{package}.py"
    return [module] if module.is_file() else sorted((folder / package).rglob("*.py"))


@cache
def _installed_packages() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
