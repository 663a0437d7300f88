"""The first steps of a saved model, by which it takes raw rows."""

from collections.abc import Callable
from operator import attrgetter, itemgetter, methodcaller
from typing import Any

from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.column_types.cells import MISSING, PortableReader
from tuneworth.data.dataset import Dataset
from tuneworth.data.raw.frames import AsFitted, UserColumn

Steps = list[Callable[[Any], Any]]


def raw_rows_step(dataset: Dataset) -> FunctionTransformer:
    """From a DataFrame with the source's column names to rows like `dataset.X`."""
    return FunctionTransformer(PortableReader([dict(column) for column in dataset.columns]))


def text_steps(name: str) -> Steps:
    """From raw cells and their matrix to one column's texts, with "" for a gap."""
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
        *(AsFitted([column]), itemgetter(name), methodcaller("astype", "str")),
        *(attrgetter("str"), methodcaller("normalize", "NFKC")),
        methodcaller("to_numpy", object, na_value=""),
    ]


def chain(steps: Steps) -> Pipeline:
    return make_pipeline(*map(FunctionTransformer, steps))
