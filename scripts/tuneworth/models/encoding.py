"""From the dataset's matrix to what an algorithm takes: a transformer to fit on training rows."""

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

MAX_NATIVE_LEVELS = 250  # histogram gradient boosting takes at most 255
IMPORTANCE_ROWS = 3000  # at most, for the forest that weights the columns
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
    """Level codes, as the first columns. Gaps stay, and a level that was never fitted is one."""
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
    """A finite matrix. It always imputes, since new rows may have gaps where the table had none."""
    numbers = make_pipeline(_imputer(marks_gaps=True), SCALERS[scaler].build())
    if not is_category.any():
        return numbers
    return make_column_transformer((_one_hot(), is_category), (numbers, ~is_category))


def any_features_encoder(keeps_gaps: bool) -> Pipeline:
    """For the output of a user's steps, which may be a DataFrame or sparse, and of any scale."""
    as_floats = partial(check_array, accept_sparse="csr", dtype=float, ensure_all_finite=False)
    finite = [SimpleImputer(strategy="constant", keep_empty_features=True), MaxAbsScaler()]
    return make_pipeline(FunctionTransformer(as_floats), *([] if keeps_gaps else finite))


def importance_forest(task: Task) -> EstimatorCall:
    kind = "Classifier" if task == "classification" else "Regressor"
    arguments = {"n_estimators": 20, "min_samples_leaf": 8, "max_features": 0.5, "random_state": 0}
    return EstimatorCall(f"sklearn.ensemble.ExtraTrees{kind}", arguments)


def column_weights(X: Array, y: Array, task: Task) -> Array:
    """A kernel or a network treats all columns alike, unless those that matter are stretched.

    The weights' squares are the columns' importances in a small forest, and have a mean of 1.
    """
    step = len(y) // IMPORTANCE_ROWS + 1
    importances = importance_forest(task).build().fit(X[::step], y[::step]).feature_importances_
    return np.asarray(np.sqrt((importances + 1e-9) / (importances + 1e-9).mean()))


def paper_encoder(dataset: Dataset, scaler: str, native_categories: bool = False) -> Pipeline:
    """Steps `encode` and `scale`. As in both papers, every column is scaled, and no gap is marked.

    An algorithm with native categories takes the dataset's matrix as it is.
    """
    is_category, encoder = dataset.is_category, FunctionTransformer()
    if native_categories:
        scaler = "none"
    elif is_category.any() or np.isnan(dataset.X).any():
        numbers = ("numbers", _imputer(marks_gaps=False), ~is_category)
        encoder = ColumnTransformer([numbers, ("categories", _one_hot(), is_category)])
    return Pipeline([("encode", encoder), ("scale", SCALERS[scaler].build())])


def _imputer(marks_gaps: bool) -> SimpleImputer:
    return SimpleImputer(strategy="median", keep_empty_features=True, add_indicator=marks_gaps)


def _one_hot() -> OneHotEncoder:
    return OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=MAX_LEVELS, sparse_output=False
    )
