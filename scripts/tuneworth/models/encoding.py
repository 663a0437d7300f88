"""These functions build the unfitted transformers that preprocess a dataset for an algorithm."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, MaxAbsScaler, OneHotEncoder, OrdinalEncoder
from sklearn.utils import check_array

from tuneworth.core.struct import Task
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.limits import MAX_LEVELS
from tuneworth.models.calls import EstimatorCall

MAX_NATIVE_LEVELS = 250  # Histogram gradient boosting takes at most 255 categories.
IMPORTANCE_ROWS = 3000  # The forest that weights the columns is fitted to at most this many rows.
SCALERS = {
    "standard": EstimatorCall("sklearn.preprocessing.StandardScaler"),
    "minmax": EstimatorCall("sklearn.preprocessing.MinMaxScaler"),
    "robust": EstimatorCall("sklearn.preprocessing.RobustScaler"),
    "quantile": EstimatorCall(
        "sklearn.preprocessing.QuantileTransformer", {"n_quantiles": 50, "random_state": 0}
    ),
    "none": EstimatorCall("sklearn.preprocessing.FunctionTransformer"),
}


def native_encoder(is_category: Array, missing: float) -> Any:
    """Return the encoder for an algorithm that handles categories and missing values itself.

    Categories become ordinal codes in the first columns. A missing or unseen category gets the code
    `missing`, and missing numbers stay NaN.
    """
    if not is_category.any():
        return FunctionTransformer()
    codes = OrdinalEncoder(
        handle_unknown="use_encoded_value",
        unknown_value=missing,
        encoded_missing_value=missing,
        max_categories=MAX_NATIVE_LEVELS,
    )
    return make_column_transformer((codes, is_category), ("passthrough", ~is_category))


def dense_encoder(is_category: Array, scaler: str) -> Any:
    """Return an encoder that one-hot encodes categories, and imputes and scales numbers.

    It always imputes, since new rows may have missing values where the training rows had none.
    """
    numbers = make_pipeline(_imputer(add_indicator=True), SCALERS[scaler].build())
    if not is_category.any():
        return numbers
    return make_column_transformer((_one_hot(), is_category), (numbers, ~is_category))


def any_features_encoder(keeps_missing: bool) -> Pipeline:
    """Return the encoder that follows a user's own preprocessing steps.

    Their output may be a DataFrame or a sparse matrix, and of any scale. Unless `keeps_missing` is
    true, it is imputed and scaled.
    """
    as_floats = partial(check_array, accept_sparse="csr", dtype=float, ensure_all_finite=False)
    finite = [SimpleImputer(strategy="constant", keep_empty_features=True), MaxAbsScaler()]
    return make_pipeline(FunctionTransformer(as_floats), *([] if keeps_missing else finite))


def importance_forest(task: Task) -> EstimatorCall:
    """Return the small forest whose feature importances weight the columns."""
    kind = "Classifier" if task == "classification" else "Regressor"
    arguments = {"n_estimators": 20, "min_samples_leaf": 8, "max_features": 0.5, "random_state": 0}
    return EstimatorCall(f"sklearn.ensemble.ExtraTrees{kind}", arguments)


def column_weights(X: Array, y: Array, task: Task) -> Array:
    """Return a weight for each column, so that a kernel or a network favours the important ones.

    The squares of the weights are the feature importances of a small forest, scaled to a mean of 1.
    """
    step = len(y) // IMPORTANCE_ROWS + 1
    importances = importance_forest(task).build().fit(X[::step], y[::step]).feature_importances_
    return np.asarray(np.sqrt((importances + 1e-9) / (importances + 1e-9).mean()))


def paper_encoder(dataset: Dataset, scaler: str, native_categories: bool = False) -> Pipeline:
    """Return the preprocessing of the two papers, as a pipeline of the steps `encode` and `scale`.

    Every column is scaled, and missing values are imputed without an indicator. An algorithm with
    native categories gets the dataset's matrix unchanged.
    """
    is_category, encoder = dataset.is_category, FunctionTransformer()
    if native_categories:
        scaler = "none"
    elif is_category.any() or np.isnan(dataset.X).any():
        numbers = ("numbers", _imputer(add_indicator=False), ~is_category)
        encoder = ColumnTransformer([numbers, ("categories", _one_hot(), is_category)])
    return Pipeline([("encode", encoder), ("scale", SCALERS[scaler].build())])


def _imputer(add_indicator: bool) -> SimpleImputer:
    return SimpleImputer(strategy="median", keep_empty_features=True, add_indicator=add_indicator)


def _one_hot() -> OneHotEncoder:
    return OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False
    )
