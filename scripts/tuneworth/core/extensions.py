"""This module locates the shipped files, and the folders of searches, splitters and adapters."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
# In a wheel the workflow lies inside the package, and in a checkout it is the other way round.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
SCRIPTS = WORKFLOW / "scripts"


@dataclass(frozen=True)
class Registry:
    """A registry is a package in which each module adds one option, such as one search.

    The modules are listed without being imported, so that planning loads no numeric library.
    """

    kind: str
    package: str

    @cached_property
    def files(self) -> dict[str, Path]:
        """This maps the name of each option to the file that implements it."""
        folder = PACKAGE.parent.joinpath(*self.package.split("."))
        return {path.stem: path for path in sorted(folder.glob("[!_.]*.py"))}

    def load(self, name: str) -> ModuleType:
        """Import and return the module of the option with this name."""
        return import_module(f"{self.package}.{name}")


SEARCHES = Registry("search", "tuneworth.search.methods")
SPLITTERS = Registry("splitter", "tuneworth.data.splitters")
ADAPTERS = Registry("adapter", "tuneworth.models.adapters")


def import_object(path: str) -> Any:
    """Import and return the class or function at a dotted path."""
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)
