"""Record what a saved model was made from, so that a stale one is never used by mistake."""

import os
from pathlib import Path
from typing import Any

from tuneworth.core.seeds import digest
from tuneworth.core.struct import Struct
from tuneworth.sources.input_format import ModelInputFormat
from tuneworth.sources.settings import PlannedDataset, SourceSettings
from tuneworth.store.checksums import remembered_checksum
from tuneworth.store.own_code import find_own_code, own_modules_in_pickle
from tuneworth.store.records import read_record, write_record

_KEYS_WITHOUT_EFFECT = {"path", "test_path", "family", "help"}


class ModuleVersion(Struct):
    """This records a user's module that a saved model needs, as it was at the time of the fit."""

    name: str
    folder: Path
    digests: list[str]


class Origin(Struct):
    """This record lies beside a model, to which its paths are relative. Format 2 had none."""

    table: Path | None
    question: str
    modules: list[ModuleVersion] = []


def question_of(settings: SourceSettings, name: str, objective: Any = None) -> str:
    """Return a digest of the dataset's keys, and of whatever else says what the model is for."""
    entry = settings.datasets[name].as_json() if name in settings.datasets else {}
    return digest([{key: entry[key] for key in entry.keys() - _KEYS_WITHOUT_EFFECT}, objective])


def save_origin(
    model: Path, dataset: PlannedDataset, question: str, code_folders: tuple[Path, ...] = ()
) -> None:
    """Write the origin of a saved model. The user's modules lie here, or in `code_folders`."""

    def relative(path: Path) -> Path:
        return Path(os.path.relpath(path.resolve(), model.parent.resolve()))

    table, folders, modules = next(iter(dataset.files), None), (*code_folders, Path()), []
    for name in own_modules_in_pickle(model, folders):
        code = find_own_code(name, folders)
        modules.append(
            ModuleVersion(name=name, folder=relative(code.folder or Path()), digests=code.digests)
        )
    origin = Origin(table=table and relative(table), question=question)
    write_record(_path_beside(model), origin.but(modules=modules) if modules else origin)


def table_of(model: Path) -> Path | None:
    """Return where the table that the model was fitted on lay."""
    origin = _read_origin(model)
    return origin.table and (model.parent.resolve() / origin.table).resolve() if origin else None


def was_fitted_on(model: Path, table: Path) -> bool:
    """Return whether the model was fitted on these very bytes, wherever they lay."""
    reading = read_record(ModelInputFormat.path_beside(model), ModelInputFormat)
    return reading.table.checksum == remembered_checksum(table)


def why_stale(model: Path, table: Path | None, question: str | None) -> str | None:
    """Return what has changed since the model was fitted, or None if nothing has.

    `table` and `question` come from the config, if that names the model's dataset.
    """
    table, origin = table or table_of(model), _read_origin(model)
    if table and table.is_file() and not was_fitted_on(model, table):
        return f"{table} has changed"
    if origin and question not in (None, origin.question):
        return "its settings have changed"
    for module in origin.modules if origin else []:
        now = find_own_code(module.name, (model.parent.resolve() / module.folder,))
        if now.folder and now.digests != module.digests:
            return f"the code of your module {module.name} has changed"
    return None


def _read_origin(model: Path) -> Origin | None:
    return read_record(path, Origin) if (path := _path_beside(model)).exists() else None


def _path_beside(model: Path) -> Path:
    return model.with_suffix(".origin.json")
