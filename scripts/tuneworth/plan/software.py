"""Digests of the code that a script runs, and versions of the libraries that it runs with."""

import ast
import hashlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from tuneworth.core.errors import UserError
from tuneworth.core.libraries import installed_version
from tuneworth.core.seeds import digest

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a checkout has the package inside the workflow.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
SCRIPTS = WORKFLOW / "scripts"
SEARCH_LIBRARIES = {"bayesian": ["optuna"], "genetic": ["deap"]}
# Wording a message or writing a file decides no result.
_NEUTRAL = {"tuneworth", "tuneworth.core.errors", "tuneworth.core.files"}


@dataclass(frozen=True)
class Software:
    conda: bool = False  # jobs run in envs/, and not with this interpreter's libraries

    def describe(self, script: str, libraries: list[str]) -> dict[str, Any]:
        """The `software` half of a fingerprint, for `scripts/<script>.py`."""
        return {
            "code": script_digest(script),
            "libraries": {name: self.version(name) for name in libraries},
        }

    def version(self, library: str) -> str | None:
        pinned = pinned_versions().get(library)
        return pinned if self.conda else installed_version(library) or pinned


def fingerprint_parts(identity: dict[str, Any]) -> tuple[dict[str, Any], Any]:
    """A dataset's identity, split into its share of the settings and of the software."""
    settings = {key: value for key, value in identity.items() if key != "software"}
    return settings, identity.get("software")


@cache
def pinned_versions() -> dict[str, str]:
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
def script_digest(script: str) -> str:
    """A digest of a script and every module of ours that it can import."""
    pending, digests = [SCRIPTS / f"{script}.py"], {}
    while pending:
        path = pending.pop()
        if path not in digests:
            digests[path], imported = _inspect(path)
            pending.extend(imported)
    return digest(sorted(digests.values()))


def workflow_digest() -> str:
    """A digest of all that ships, templates and catalog included."""
    shipped = sorted(SCRIPTS.glob("*.py")) + sorted((SCRIPTS / "tuneworth").rglob("*.*"))
    return digest(
        [
            source_digest(path) if path.suffix == ".py" else path.read_text(encoding="utf-8")
            for path in shipped
            if path.suffix != ".pyc" and not path.name.startswith(".")
        ]
    )


def source_digest(path: Path) -> str:
    """A digest of a Python file that ignores comments, docstrings and layout."""
    return _inspect(path)[0]


@cache
def _inspect(path: Path) -> tuple[str, list[Path]]:
    tree = ast.parse(path.read_bytes(), filename=str(path))
    modules: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("tuneworth"):
            modules |= {f"{node.module}", *(f"{node.module}.{item.name}" for item in node.names)}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    stems = [PACKAGE.parent.joinpath(*module.split(".")) for module in modules - _NEUTRAL]
    files = [file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")]
    # Compared by name: on a Mac, the class `Dataset` would otherwise find `dataset.py`.
    own = [file for file in files if file in _package_files()]
    return hashlib.sha256(ast.unparse(tree).encode()).hexdigest()[:16], own


@cache
def _package_files() -> set[Path]:
    return set(PACKAGE.rglob("*.py"))
