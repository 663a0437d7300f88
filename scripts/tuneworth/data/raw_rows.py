"""The first step of a saved model, by which it takes raw rows."""

from collections.abc import Callable
from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.cells import PortableReader
from tuneworth.data.dataset import Dataset

Steps = list[Callable[[Any], Any]]


def raw_rows_step(dataset: Dataset) -> FunctionTransformer:
    """From a DataFrame with the source's column names to rows like `dataset.X`."""
    return FunctionTransformer(PortableReader([dict(column) for column in dataset.columns]))


def chain(steps: Steps) -> Pipeline:
    return make_pipeline(*map(FunctionTransformer, steps))
