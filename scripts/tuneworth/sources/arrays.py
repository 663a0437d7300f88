"""These functions save a prepared dataset, and load it again in a training job."""

import zipfile
from pathlib import Path

import numpy as np

from tuneworth.core.errors import describe
from tuneworth.data.dataset import ROW_FIELDS, SUMMARY_FIELDS, Dataset
from tuneworth.data.summary import DatasetSummary, PreparationNotes
from tuneworth.store.files import atomic
from tuneworth.store.records import DamagedRecord, read_record, write_record


def save_dataset(dataset: Dataset, folder: Path, notes: PreparationNotes) -> None:
    """Write arrays.npz and summary.json into the folder."""
    with atomic(folder / "arrays.npz") as draft:
        np.savez(draft, **dataset.arrays())
    write_record(folder / "summary.json", dataset.summary(notes))


def load_dataset(folder: Path, features: bool = True) -> Dataset:
    """Load a saved dataset. With `features=False`, X has no columns, which is faster."""
    summary = read_record(folder / "summary.json", DatasetSummary)
    fields = {name: getattr(summary, name) for name in SUMMARY_FIELDS}
    try:
        with np.load(folder / "arrays.npz") as arrays:
            X = arrays["X"] if features else np.empty((summary.rows, 0))
            fields |= {name: arrays.get(name) for name in ROW_FIELDS}
            return Dataset(X, arrays["y"], **fields)
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError) as error:
        raise DamagedRecord(folder / "arrays.npz", describe(error)) from error
