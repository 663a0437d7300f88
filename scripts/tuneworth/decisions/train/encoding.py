"""From the dataset's matrix to what an algorithm takes, with categories as the first columns."""

from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn import preprocessing
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.data.dataset import Array
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.data.raw_rows import chain
from tuneworth.data.summary import Column
from tuneworth.decisions.dates import DAYS_TO_MOMENTS
from tuneworth.models.calls import Call

MAX_NATIVE_LEVELS = 250  # histogram gradient boosting takes at most 255
SCALERS = {
    "standard": Call("sklearn.preprocessing.StandardScaler"),
    "minmax": Call("sklearn.preprocessing.MinMaxScaler"),
    "quantile": Call(
        "sklearn.preprocessing.QuantileTransformer", {"n_quantiles": 50, "random_state": 0}
    ),
    "none": Call("sklearn.preprocessing.FunctionTransformer"),
}


def native_encoder(is_category: Array, whole_codes: bool) -> Any:
    """Level codes and missing values stay. A level that was never fitted counts as missing.

    CatBoost needs `whole_codes`: a DataFrame whose categories are integers.
    """
    if not is_category.any():
        return FunctionTransformer()
    unknown = -1 if whole_codes else np.nan
    codes = preprocessing.OrdinalEncoder(
        handle_unknown="use_encoded_value",
        unknown_value=unknown,
        encoded_missing_value=unknown,
        max_categories=MAX_NATIVE_LEVELS,
    )
    encoder = make_column_transformer((codes, is_category), ("passthrough", ~is_category))
    if not whole_codes:
        return encoder
    as_integers = methodcaller("astype", dict.fromkeys(range(is_category.sum()), int))
    return make_pipeline(encoder, *map(FunctionTransformer, (pd.DataFrame, as_integers)))


def dense_encoder(is_category: Array, scaler: str) -> Any:
    """A finite matrix. It always imputes, since new rows may have gaps where the table had none."""
    imputer = SimpleImputer(strategy="median", keep_empty_features=True, add_indicator=True)
    numbers = make_pipeline(imputer, SCALERS[scaler].build())
    if not is_category.any():
        return numbers
    one_hot = preprocessing.OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False
    )
    return make_column_transformer((one_hot, is_category), (numbers, ~is_category))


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
