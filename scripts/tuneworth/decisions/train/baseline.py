"""The columns that the user's own model gets."""

from operator import itemgetter, methodcaller
from typing import Any

import pandas as pd
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.raw_rows import chain
from tuneworth.data.summary import Column
from tuneworth.decisions.dates import DAYS_TO_MOMENTS


def first_columns(count: int) -> Any:
    return FunctionTransformer(itemgetter((slice(None), slice(count))))


def frame_decoder(columns: list[Column]) -> Any:
    """Back to a DataFrame with the table's own names, levels and dates. Yes and no are 1 and 0."""
    decoders = {}
    for position, column in enumerate(columns):
        key, levels = f"column{position}", methodcaller("map", dict(enumerate(column.levels)))
        if column.kind in ("category", "date"):
            steps = [levels] if column.kind == "category" else DAYS_TO_MOMENTS
            decoders[key] = chain([itemgetter(key), *steps]).transform
    return chain(
        [
            itemgetter((slice(None), slice(len(columns)))),
            pd.DataFrame,
            methodcaller("add_prefix", "column"),
            methodcaller("assign", **decoders),
            methodcaller("set_axis", [column.name for column in columns], axis="columns"),
        ]
    )
