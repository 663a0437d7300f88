"""Where the shipped files lie, and the folders in which each file adds one entry to a registry."""

from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a checkout has the package inside the workflow.
WORKFLOW = PACKAGE / "workflow" if (PACKAGE / "workflow").is_dir() else PACKAGE.parents[1]
SCRIPTS = WORKFLOW / "scripts"


@dataclass(frozen=True)
class Registry:
    """The modules of a package. They are listed without being imported, so planning stays light."""

    kind: str
    package: str

    @cached_property
    def files(self) -> dict[str, Path]:
        folder = PACKAGE.parent.joinpath(*self.package.split("."))
        return {path.stem: path for path in sorted(folder.glob("[!_.]*.py"))}

    def load(self, name: str) -> ModuleType:
        return import_module(f"{self.package}.{name}")


SEARCHES = Registry("search", "tuneworth.search.methods")
SPLITTERS = Registry("splitter", "tuneworth.data.splitters")
ADAPTERS = Registry("adapter", "tuneworth.models.adapters")


def import_object(path: str) -> Any:
    module, _, name = path.rpartition(".")
    return getattr(import_module(module), name)
