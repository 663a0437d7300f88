"""Which libraries and which of the user's files an estimator runs, found without importing it."""

import ast
import sys
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from tuneworth.core.errors import UserError
from tuneworth.plan.software import source_digest

_KNOWN = {"sklearn": "scikit-learn", "xgboost": "xgboost", "lightgbm": "lightgbm"}


@dataclass(frozen=True)
class EstimatorCode:
    folder: Path | None  # where the user's module lies, if it is theirs
    digests: list[str]
    libraries: list[str]


@cache
def find_estimator_code(import_path: str, folders: tuple[Path, ...]) -> EstimatorCode:
    package = import_path.split(".")[0]
    folder = next((folder for folder in folders if _own_files(package, folder)), None)
    if folder is None:
        return EstimatorCode(None, [], _distributions(package))
    pending, seen, digests, libraries = [package], set(), [], set()
    while pending:
        seen.add(package := pending.pop())
        files = _own_files(package, folder)
        libraries |= set() if files else set(_distributions(package))
        for file in files:
            pending.extend(_imported_packages(file) - seen - set(pending))
            digests.append(source_digest(file))
    return EstimatorCode(folder, sorted(digests), sorted(libraries))


def _own_files(package: str, folder: Path) -> list[Path]:
    if package in _KNOWN:
        return []
    module = folder / f"{package}.py"
    return [module] if module.is_file() else sorted((folder / package).rglob("*.py"))


def _imported_packages(file: Path) -> set[str]:
    try:
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{file} is not valid Python: {error}") from error
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [
        node.module or "" for node in nodes if isinstance(node, ast.ImportFrom) and not node.level
    ]
    return {name.split(".")[0] for name in names} - sys.stdlib_module_names


def _distributions(package: str) -> list[str]:
    """One that is not installed here may be pinned, under its own name, in a conda env."""
    return [_KNOWN[package]] if package in _KNOWN else _installed_packages().get(package, [package])


@cache
def _installed_packages() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
