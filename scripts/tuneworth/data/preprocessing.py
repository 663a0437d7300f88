"""Imputation, encoding and scaling, as one scikit-learn transformer to fit on a training part."""

import numpy as np
from sklearn import preprocessing
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline

from tuneworth.core.limits import MAX_LEVELS
from tuneworth.data.dataset import Dataset

SCALERS = {
    "minmax": preprocessing.MinMaxScaler,
    "standard": preprocessing.StandardScaler,
    "robust": preprocessing.RobustScaler,
    "none": preprocessing.FunctionTransformer,
}


def make_preprocessor(dataset: Dataset, scaler: str) -> Pipeline:
    """Steps `encode` and `scale`, from the dataset's matrix to a finite, dense one."""
    return Pipeline([("encode", _encoder(dataset)), ("scale", SCALERS[scaler]())])


def _encoder(dataset: Dataset) -> ColumnTransformer | preprocessing.FunctionTransformer:
    is_category = np.array([column["kind"] == "category" for column in dataset.columns])
    if not is_category.any() and not np.isnan(dataset.X).any():
        return preprocessing.FunctionTransformer()
    imputer = SimpleImputer(strategy="median", keep_empty_features=True)
    one_hot = preprocessing.OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False
    )
    return ColumnTransformer(
        [("numbers", imputer, ~is_category), ("categories", one_hot, is_category)]
    )
