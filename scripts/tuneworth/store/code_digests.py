"""The version of each method: a piece of our code that decides results, such as one search.

A method's digest covers its module and all of ours that it imports. versions.yaml maps the digests
that are known to give the same results to one version. Any other digest stands for itself.
"""

import ast
import re
import sys
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import PACKAGE, SCRIPTS, Registry
from tuneworth.core.seeds import digest
from tuneworth.store.files import file_checksum

VERSIONS_FILE = Path(__file__).with_name("versions.yaml")
# These modules declare, check, store or word things, and decide no result.
_NEUTRAL = re.compile(
    r"tuneworth\.(core\.(?!seeds).*|store\..*|(.*\.)?(records|settings|summary|limits|downloads))"
)
# These files only word, draw or lay out what the analysis has found.
_DRAWS = re.compile(
    r"/tuneworth/(\w+/sections/\w+\.py|pipeline/page\.py"
    r"|report/(templates/[\w.]+|(style|critical_difference|opening|page)\.py))$"
)
_COMMENT_OR_BLANK_LINE = re.compile(r"^ *(#.*)?\n", re.MULTILINE)


class Method(NamedTuple):
    name: str  # as records and versions.yaml have it, so it outlasts a move of the module
    module: str

    @classmethod
    def of(cls, registry: Registry, name: str) -> "Method":
        return cls(f"{registry.kind} {name}", f"{registry.package}.{name}")

    @property
    def version(self) -> str:
        return version_of(self.name, _digest_with_imports(self.module))

    @property
    def libraries(self) -> set[str]:
        """The packages that it imports, other than ours and Python's."""
        return {name for file in _files_of(self.module) for name in imported_packages(file)}


def version_of(method: str, code_digest: str) -> str:
    return known_versions().get(method, {}).get(code_digest, code_digest)


@cache
def known_versions() -> dict[str, dict[str, str]]:
    return dict(yaml.safe_load(VERSIONS_FILE.read_bytes()) or {})


@cache
def workflow_digest() -> str:
    """Of all that ships, catalogs included, but for what only draws. It decides no training."""
    shipped = sorted(SCRIPTS.glob("*.py")) + sorted((SCRIPTS / "tuneworth").rglob("*.*"))
    return _digest_files(path for path in shipped if not _DRAWS.search(path.as_posix()))


@cache
def drawing_digest(*modules: str) -> str:
    """Of the drawing code that these modules use."""
    files = {file for name in modules for file in _files_of(name) if _DRAWS.search(file.as_posix())}
    if PACKAGE / "report/page.py" in files:
        files |= set(PACKAGE.glob("report/templates/*"))
    return _digest_files(sorted(files))


def _digest_files(paths: Iterable[Path]) -> str:
    return digest(
        [
            _COMMENT_OR_BLANK_LINE.sub("", path.read_text("utf-8"))
            if path.suffix == ".py"
            else file_checksum(path)
            for path in paths
            if path.suffix != ".pyc" and not path.name.startswith(".")
        ]
    )


@cache
def parse_source(path: Path) -> ast.Module:
    """Without comments, layout or docstrings."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not valid Python: {error}") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    return tree


def imported_packages(file: Path) -> set[str]:
    return {name.split(".")[0] for name in _imports(file)} - {"tuneworth", *sys.stdlib_module_names}


@cache
def _imports(file: Path) -> list[str]:
    names = []
    for node in ast.walk(parse_source(file)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and not node.level:
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


@cache
def _files_of(module: str) -> set[Path]:
    pending, files = [module], set()
    while pending:
        file = _our_modules().get(name := pending.pop())
        is_neutral = _NEUTRAL.fullmatch(name) and ".sections." not in name
        if file and file not in files and not is_neutral:
            files.add(file)
            pending += _imports(file)
    return files


@cache
def _our_modules() -> dict[str, Path]:
    files = {path.relative_to(PACKAGE.parent): path for path in PACKAGE.rglob("*.py")}
    return {
        ".".join(name.with_suffix("").parts).removesuffix(".__init__"): files[name]
        for name in files
    }


@cache
def _digest_with_imports(module: str) -> str:
    return digest(sorted(digest(_outline(parse_source(file))) for file in _files_of(module)))


def _outline(node: Any) -> Any:
    """A syntax tree as JSON that is the same in every Python, without the wording of errors."""
    if isinstance(node, ast.JoinedStr):  # some versions of Python add empty pieces to an f-string
        return ["f", _outline([one for one in node.values if getattr(one, "value", None) != ""])]
    if isinstance(node, list):
        return list(map(_outline, node))
    if isinstance(node, ast.Constant) or not isinstance(node, ast.AST):
        return repr(getattr(node, "value", node))
    if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "UserError":
        return "UserError"
    fields = {name: value for name, value in ast.iter_fields(node) if value not in (None, [])}
    return [type(node).__name__, {name: _outline(value) for name, value in fields.items()}]
