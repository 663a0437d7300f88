"""Find what decides the results of an estimator or a scorer that was given as a Python object."""

import hashlib
import io
import sys
import sysconfig
from pathlib import Path
from typing import Any

import cloudpickle

from tuneworth.store.files import file_checksum
from tuneworth.store.own_code import OwnCode, distributions, find_own_code


class _ModuleNoter(cloudpickle.Pickler):  # type: ignore[misc]
    """This pickler notes the modules that an object needs, since a pickle holds only names."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, thing: Any) -> Any:
        self.modules.add(str(getattr(thing, "__module__", "")))
        return super().reducer_override(thing)


def code_of_object(thing: Any) -> OwnCode:
    (pickler := _ModuleNoter(content := io.BytesIO())).dump(thing)
    checksums, libraries = [hashlib.sha256(content.getvalue()).hexdigest()], set()
    for module in pickler.modules - {"__main__"}:
        file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
        if {"site-packages", "dist-packages"} & set(file.parts):
            libraries |= set(distributions(module.split(".")[0]))
        elif module.startswith("tuneworth."):
            continue
        elif file.is_file() and not file.is_relative_to(sysconfig.get_path("stdlib")):
            # The module may import others of the user's, which lie beside its top-level package.
            depth = module.count(".") + (file.name == "__init__.py")
            checksums += [
                file_checksum(file),
                *find_own_code(module, (file.parents[depth],)).digests,
            ]
    return OwnCode(None, sorted(checksum[:16] for checksum in checksums), sorted(libraries))
