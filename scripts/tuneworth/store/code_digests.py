"""This module digests our own code, so that results are recomputed when their code changes.

A method is a piece of our code that produces stored results, such as one search. Its digest covers
every function, class, constant and data file that its entry point can reach. versions.yaml maps
the digests that are known to give the same results to one version, and any other digest is a
version of its own.
"""

import ast
import re
import sys
from collections.abc import Iterable
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tuneworth.core.extensions import PACKAGE, SCRIPTS, Registry
from tuneworth.core.seeds import digest
from tuneworth.store.digest_cache import DigestCache
from tuneworth.store.files import file_checksum
from tuneworth.store.source_code import Statement, imported_names, reachable_statements

VERSIONS_FILE = Path(__file__).with_name("versions.yaml")
# A fingerprint already holds the entries that it uses from these two tables: the versions of its
# methods, and the definitions of its metrics.
_TABLES_IN_FINGERPRINTS = {VERSIONS_FILE, PACKAGE / "metrics/metrics.yaml"}
# These libraries read and validate settings, and a fingerprint holds the values that come of that.
_SETTINGS_LIBRARIES = {"pydantic", "pydantic_core", "yaml"}
# These files only word, draw or lay out what the analysis has found.
_DRAWING_FILES = re.compile(
    r"/tuneworth/(\w+/sections/\w+\.py|pipeline/page\.py"
    r"|report/(templates/[\w.]+|(style|critical_difference|opening|page)\.py))$"
)
_COMMENT_OR_BLANK_LINE = re.compile(r"^ *(#.*)?\n", re.MULTILINE)
_STORED_DIGESTS = DigestCache(PACKAGE)


class VersionedCode(NamedTuple):
    """This is a piece of our code, whose version is part of the fingerprint of its records.

    `name` is its key in records and in versions.yaml, and stays when the code moves. `entry_point`
    is the dotted name of a module or a function. Choose the outermost one, which the job's script
    calls, since code that calls the entry point is not covered. `other_entry_points` are those of
    other scripts whose results are stored under the same fingerprint.
    """

    name: str
    entry_point: str
    other_entry_points: tuple[str, ...] = ()

    @classmethod
    def of(cls, registry: Registry, name: str) -> "VersionedCode":
        """Return the method of a module in a registry, which no import statement leads to."""
        return cls(f"{registry.kind} {name}", f"{registry.package}.{name}")

    @property
    def statements(self) -> frozenset[Statement]:
        """Return the top-level statements of our code that the method's digest covers."""
        others = map(reachable_statements, self.other_entry_points)
        return reachable_statements(self.entry_point).union(*others)

    @property
    def version(self) -> str:
        return version_of(self.name, _code_digest(self))

    @property
    def libraries(self) -> set[str]:
        """Return the third-party packages with which the method computes."""
        names = [name for statement in self.statements for name in statement.imports]
        return _third_party_packages(names) - _SETTINGS_LIBRARIES


def version_of(method: str, code_digest: str) -> str:
    """Return the version that versions.yaml gives a digest, or the digest if it is not listed."""
    return known_versions().get(method, {}).get(code_digest, code_digest)


@cache
def known_versions() -> dict[str, dict[str, str]]:
    """Return the contents of versions.yaml: for each method, the version of each digest."""
    return dict(yaml.safe_load(VERSIONS_FILE.read_bytes()) or {})


@cache
def workflow_digest() -> str:
    """Return a digest of all shipped files except the drawing code.

    When it changes, the analysis runs again. It has no effect on training.
    """
    files = sorted(SCRIPTS.glob("*.py")) + sorted((SCRIPTS / "tuneworth").rglob("*.*"))
    return _digest_files(file for file in files if not _is_drawing_code(file))


@cache
def drawing_digest(*modules: str) -> str:
    """Return a digest of the drawing code that these modules use."""
    return _STORED_DIGESTS.get(f"drawing {modules}", partial(_compute_drawing_digest, modules))


def _compute_drawing_digest(modules: Iterable[str]) -> str:
    files = {statement.module.file for name in modules for statement in reachable_statements(name)}
    if PACKAGE / "report/page.py" in files:
        files |= set(PACKAGE.glob("report/templates/*"))
    return _digest_files(sorted(filter(_is_drawing_code, files)))


def imported_packages(file: Path) -> set[str]:
    """Return the packages that a file imports, other than tuneworth and the standard library."""
    return _third_party_packages(imported_names(file))


def _third_party_packages(dotted_names: Iterable[str]) -> set[str]:
    packages = {name.partition(".")[0] for name in dotted_names}
    return packages - {"tuneworth", *sys.stdlib_module_names}


def _is_drawing_code(file: Path) -> bool:
    return bool(_DRAWING_FILES.search(file.as_posix()))


def _digest_files(files: Iterable[Path]) -> str:
    contents = []
    for file in files:
        if file.suffix == ".py":
            contents.append(_without_comments(file))
        elif file.suffix != ".pyc" and not file.name.startswith("."):
            contents.append(file_checksum(file))
    return digest(contents)


def _without_comments(file: Path) -> str:
    return _COMMENT_OR_BLANK_LINE.sub("", file.read_text("utf-8"))


@cache
def _code_digest(method: VersionedCode) -> str:
    return _STORED_DIGESTS.get(repr(method), partial(_compute_code_digest, method))


def _compute_code_digest(method: VersionedCode) -> str:
    statements = method.statements
    modules = {statement.module for statement in statements}
    # The order of the statements within a module can matter, and the order of the modules cannot.
    code = sorted(
        [_statement_digest(statement) for statement in module.statements if statement in statements]
        for module in modules
    )
    tables = {file for statement in statements for file in statement.data_files}
    return digest([code, sorted(map(_table_digest, tables - _TABLES_IN_FINGERPRINTS))])


def _table_digest(file: Path) -> str:
    return digest(_without_comments(file)) if file.suffix == ".yaml" else file_checksum(file)


@cache
def _statement_digest(statement: Statement) -> str:
    return digest(_outline(statement.node))


def _outline(node: Any) -> Any:
    """Return a syntax tree as JSON that is the same in every Python, without error messages."""
    if isinstance(node, list):
        return [_outline(item) for item in node]
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.JoinedStr):
        # Some versions of Python add empty pieces to an f-string.
        pieces = [piece for piece in node.values if getattr(piece, "value", None) != ""]
        return ["f", _outline(pieces)]
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "UserError":
        return "UserError"
    fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
    return [type(node).__name__, {name: _outline(value) for name, value in fields.items()}]
