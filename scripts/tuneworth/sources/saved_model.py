"""This module saves a fitted model together with its input format."""

import gzip
from pathlib import Path
from typing import Any

import cloudpickle

from tuneworth.sources.input_format import save_input_format
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.files import atomic


def save_model(model: Any, planned: PlannedDataset, path: Path) -> None:
    """Save the model at `path` as a compressed pickle, and write its input format beside it."""
    with (
        atomic(path) as draft,
        draft.open("wb") as raw,
        # The fastest level already shrinks a forest to a quarter. Without a name and a time in the
        # header, the same model gives the same file.
        gzip.GzipFile(filename="", mode="wb", compresslevel=1, fileobj=raw, mtime=0) as file,
    ):
        # Unlike joblib, this can save a class that the user wrote in a notebook. joblib loads it.
        cloudpickle.dump(model, file)
    save_input_format(planned, path)  # This comes last, since it marks the model as complete.
