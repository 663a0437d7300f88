"""These are the first steps of a saved model, which let it take raw rows."""

from collections.abc import Callable
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.column_types.cells import MISSING, PortableReader
from tuneworth.data.column_types.texts import text_columns
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.frames import UserColumn, UserFrameBuilder
from tuneworth.data.summary import Column

Steps = list[Callable[[Any], Any]]


def raw_rows_step(dataset: Dataset, array_width: int = 0) -> FunctionTransformer:
    """Return a transformer that encodes a raw DataFrame as `dataset.X` was encoded."""
    columns = [dict(column) for column in dataset.columns]
    return FunctionTransformer(PortableReader(columns, array_width=array_width))


def text_steps(name: str) -> Steps:
    """Return the functions that extract one text column, with "" for a missing value."""
    column = UserColumn(
        name=name,
        dtype=None,
        is_text=True,
        as_given=False,
        gaps=MISSING,
        position=None,
        kind="text",
        levels=[],
        stand_ins=[],
    )
    return [
        *(UserFrameBuilder([column]), itemgetter(name), methodcaller("astype", "str")),
        *(attrgetter("str"), methodcaller("normalize", "NFKC")),
        methodcaller("to_numpy", object, na_value=""),
    ]


def texts_of(cells: pd.DataFrame, columns: list[Column]) -> Array | None:
    """Return a column of texts for each column that holds sentences, or None if there is none."""
    steps = [chain(text_steps(column.name)) for column in text_columns(columns)]
    return np.column_stack([step.transform((cells, None)) for step in steps]) if steps else None


def chain(steps: Steps) -> Pipeline:
    """Return a pipeline that applies these functions in turn."""
    return make_pipeline(*map(FunctionTransformer, steps))
