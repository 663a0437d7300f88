"""Imputation, encoding and scaling, as one scikit-learn transformer to fit on a training part."""

import numpy as np
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from tuneworth.data.dataset import Dataset
from tuneworth.data.limits import MAX_LEVELS

SCALERS = {
    "minmax": preprocessing.MinMaxScaler,
    "standard": preprocessing.StandardScaler,
    "robust": preprocessing.RobustScaler,
    "none": preprocessing.FunctionTransformer,
}


def make_preprocessor(dataset: Dataset, scaler: str, native_categories: bool = False) -> Pipeline:
    """Steps `encode` and `scale`, from the dataset's matrix to a finite, dense one.

    An algorithm with native categories takes the dataset's matrix as it is.
    """
    if native_categories:
        return Pipeline([("encode", SCALERS["none"]()), ("scale", SCALERS["none"]())])
    return Pipeline([("encode", _encoder(dataset)), ("scale", SCALERS[scaler]())])


def _encoder(dataset: Dataset) -> ColumnTransformer | preprocessing.FunctionTransformer:
    is_category = dataset.is_category
    if not is_category.any() and not np.isnan(dataset.X).any():
        return preprocessing.FunctionTransformer()
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    one_hot = preprocessing.OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False
    )
    return ColumnTransformer(
        [("numbers", imputer, ~is_category), ("categories", one_hot, is_category)]
    )
