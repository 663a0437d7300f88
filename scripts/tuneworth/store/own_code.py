"""Find the libraries and the user's own files that some code needs, without importing it."""

import ast
import bz2
import gzip
import hashlib
import lzma
import re
import sys
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path

from tuneworth.store.code_digests import imported_packages
from tuneworth.store.libraries import library_name
from tuneworth.store.source_code import parse_source

# joblib may compress a file in any of these ways, which its first bytes tell.
_DECOMPRESSORS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x78": zlib.decompress,
    b"\x1f\x8b": gzip.decompress,
    b"BZ": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    b"\x5d\x00": lzma.decompress,
}
_KNOWN = {
    "sklearn": "scikit-learn",
    **{name: name for name in ("xgboost", "lightgbm", "optuna", "deap", "numpy", "scipy")},
}
SAVED_OBJECTS = (".joblib", ".pkl", ".pickle")  # A file with such a suffix is unpickled.


@dataclass(frozen=True)
class OwnCode:
    folder: Path | None  # If the code is the user's own, its module lies in this folder.
    digests: list[str]
    libraries: list[str]


def find_own_code(import_path: str, folders: tuple[Path, ...]) -> OwnCode:
    """Return digests of the user's files behind an import path, and the libraries that they use."""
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


def own_modules_in_pickle(path: Path, folders: tuple[Path, ...]) -> list[str]:
    """Return the modules and packages in these folders that a pickle names.

    The bytes are searched, since loading them would need the libraries and run the user's code.
    """
    names = {
        entry.stem
        for folder in folders
        for entry in [*folder.glob("*.py"), *filter(Path.is_dir, folder.glob("[!.]*"))]
        if entry.stem.isidentifier() and entry.stem not in _KNOWN and entry.stem != "tuneworth"
        if entry.is_file() or any(entry.glob("*.py"))
    }
    content = _unpacked(path.read_bytes()) if names else b""
    # A module's name follows the opcode of a short string and its length, or the opcode GLOBAL.
    named = (rb"(?:\x8c.|c)" + re.escape(name.encode()) + rb"[\x94\n.]" for name in sorted(names))
    return [
        name
        for name, pattern in zip(sorted(names), named, strict=True)
        if name.encode() in content and re.search(pattern, content, re.DOTALL)
    ]


def _unpacked(content: bytes) -> bytes:
    for prefix, decompress in _DECOMPRESSORS.items():
        if content.startswith(prefix):
            try:
                return decompress(content)
            except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError):
                break  # Loading the file will say what is wrong with it.
    return content


def make_importable(folder: Path | None) -> None:
    if folder and str(folder.resolve()) not in sys.path:
        sys.path.append(str(folder.resolve()))


def distributions(package: str) -> list[str]:
    """Return a package's distributions. One that only a conda env has goes by its own name."""
    if package in _KNOWN:
        return [_KNOWN[package]]
    return list(dict.fromkeys(map(library_name, _installed_packages().get(package, [package]))))


def _own_files(package: str, folder: Path) -> list[Path]:
    if package in _KNOWN:
        return []
    module = folder / f"{package}.py"
    return [module] if module.is_file() else sorted((folder / package).rglob("*.py"))


@cache
def _installed_packages() -> dict[str, list[str]]:
    return dict(metadata.packages_distributions())
