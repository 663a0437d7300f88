"""What a saved model was made from, so that no stale one is used, and no other table's replaced."""

import os
from pathlib import Path
from typing import Any

from tuneworth.core.seeds import digest
from tuneworth.core.struct import Struct
from tuneworth.sources.settings import PlannedDataset, SourceSettings
from tuneworth.sources.summaries import ModelReading
from tuneworth.store.checksums import remembered_checksum
from tuneworth.store.records import read_record, write_record

_DECIDE_NOTHING = {"path", "test_path", "family", "help"}  # of a dataset's keys


class Origin(Struct):
    """It lies beside the model. Models of formats 1 and 2 have none."""

    table: Path | None  # relative to the model, so that the folder can move
    question: str


def question_of(settings: SourceSettings, name: str, objective: Any = None) -> str:
    """A digest of the dataset's keys, and of whatever else says what the model is for."""
    entry = settings.datasets[name].as_json() if name in settings.datasets else {}
    return digest([{key: entry[key] for key in entry.keys() - _DECIDE_NOTHING}, objective])


def save_origin(model: Path, dataset: PlannedDataset, question: str) -> None:
    table = next(iter(dataset.files), None)
    relative = table and Path(os.path.relpath(table.resolve(), model.parent.resolve()))
    write_record(_path_beside(model), Origin(table=relative, question=question))


def table_of(model: Path) -> Path | None:
    origin = _read_origin(model)
    return origin.table and (model.parent.resolve() / origin.table).resolve() if origin else None


def was_fitted_on(model: Path, table: Path) -> bool:
    """On these very bytes, wherever they lay."""
    reading = read_record(ModelReading.path_beside(model), ModelReading)
    return reading.table.checksum == remembered_checksum(table)


def why_stale(model: Path, table: Path | None, question: str | None) -> str | None:
    """`table` and `question` are the config's, if it names the model's dataset."""
    table, origin = table or table_of(model), _read_origin(model)
    if table and table.is_file() and not was_fitted_on(model, table):
        return f"{table} has changed"
    if origin and question not in (None, origin.question):
        return "its settings have changed"
    return None


def _read_origin(model: Path) -> Origin | None:
    return read_record(path, Origin) if (path := _path_beside(model)).exists() else None


def _path_beside(model: Path) -> Path:
    return model.with_suffix(".origin.json")
