"""The caller's estimator or scorer as a module, which the workflow's jobs can import."""

import base64
import io
import sys
import sysconfig
from pathlib import Path
from typing import Any

import cloudpickle

from tuneworth.store.files import file_checksum, write_text

_TEMPLATE = '''\
"""Written by tuneworth.decide. A change to it reruns what used it."""

import base64
import pickle
{imports}

OWN_FILES = {checksums}
PICKLE = base64.b64decode({content!r})
{use}
'''
_ESTIMATOR = """

def build(**settings):
    model = pickle.loads(PICKLE)
    if getattr(model, "random_state", None) is not None:
        settings.pop("random_state", None)
    return model.set_params(**settings)"""


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """It notes the modules that the object needs, since those decide its results too."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, thing: Any) -> Any:
        self.modules.add(str(getattr(thing, "__module__", "")))
        return super().reducer_override(thing)


def save_estimator(estimator: Any, folder: Path) -> str:
    """The import path of a function that gives a fresh copy."""
    from sklearn.base import clone

    try:
        unfitted = clone(estimator)
    except TypeError as error:
        raise ValueError(f"`baseline` must be a scikit-learn estimator: {error}") from error
    return f"{_save(unfitted, folder, 'given_baseline', _ESTIMATOR)}.build"


def save_scorer(scorer: Any, folder: Path) -> str:
    return f"{_save(scorer, folder, 'given_metric', 'score = pickle.loads(PICKLE)')}.score"


def _save(thing: Any, folder: Path, module: str, use: str) -> str:
    (pickler := _Pickler(content := io.BytesIO())).dump(thing)
    files = {name: getattr(sys.modules.get(name), "__file__", None) for name in pickler.modules}
    paths = {name: Path(file) for name, file in files.items() if file and name != "__main__"}
    installed = {name for name, path in paths.items() if _is_installed(path)}
    text = _TEMPLATE.format(
        imports="\n".join(sorted({f"import {name.split('.')[0]}" for name in installed})),
        checksums=sorted(file_checksum(paths[name]) for name in paths.keys() - installed),
        content=base64.b64encode(content.getvalue()),
        use=use,
    )
    write_text(folder / f"{module}.py", text)
    return module


def _is_installed(path: Path) -> bool:
    return "site-packages" in path.parts or path.is_relative_to(sysconfig.get_path("stdlib"))
