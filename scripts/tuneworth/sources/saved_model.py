"""This module saves a fitted model together with its input format."""

from pathlib import Path
from typing import Any

import cloudpickle

from tuneworth.sources.input_format import save_input_format
from tuneworth.sources.settings import PlannedDataset
from tuneworth.store.files import atomic


def save_model(model: Any, planned: PlannedDataset, path: Path) -> None:
    """Pickle the model at `path`, and write its input format beside it."""
    with atomic(path) as draft, draft.open("wb") as file:
        # Unlike joblib, this can save a class that the user wrote in a notebook. joblib loads it.
        cloudpickle.dump(model, file)
    save_input_format(planned, path)  # This comes last, since it marks the model as complete.
