"""Fit the algorithms of `decide` directly with their libraries, without any of tuneworth's code."""

from dataclasses import dataclass, field
from typing import Any

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from numpy.typing import NDArray
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from sklearn import ensemble, linear_model, preprocessing, svm
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

Array = NDArray[Any]
Params = dict[str, Any]

MAX_ROUNDS, PATIENCE = 1500, 30
MAX_SVM_ROWS = 5000
ESTIMATORS = {  # Each algorithm has a regressor and a classifier.
    "Linear": (linear_model.Ridge, linear_model.LogisticRegression),
    "LightGBM": (lightgbm.LGBMRegressor, lightgbm.LGBMClassifier),
    "XGBoost": (xgboost.XGBRegressor, xgboost.XGBClassifier),
    "SVM": (svm.SVR, svm.SVC),
    "ExtraTrees": (ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier),
    "RandomForest": (ensemble.RandomForestRegressor, ensemble.RandomForestClassifier),
    "HistGradientBoosting": (
        ensemble.HistGradientBoostingRegressor,
        ensemble.HistGradientBoostingClassifier,
    ),
}
ROUNDS = {"LightGBM": "n_estimators", "XGBoost": "n_estimators", "HistGradientBoosting": "max_iter"}
SCALERS = {
    "standard": preprocessing.StandardScaler,
    "minmax": preprocessing.MinMaxScaler,
    "quantile": lambda: preprocessing.QuantileTransformer(n_quantiles=100, random_state=0),
}


def _log_float(low: float, high: float) -> BaseDistribution:
    return FloatDistribution(low, high, log=True)


def _log_int(low: int, high: int) -> BaseDistribution:
    return IntDistribution(low, high, log=True)


def spaces(rows: int, classes: int) -> dict[str, dict[str, BaseDistribution]]:
    """Return each algorithm's search space. `relative_gamma` multiplies the SVM's gamma="scale"."""
    scaler, rate, penalty = (
        CategoricalDistribution(list(SCALERS)),
        _log_float(0.02, 0.4),
        _log_float(1e-3, 100),
    )
    columns, sample = FloatDistribution(0.1, 1), FloatDistribution(0.4, 1)
    forest = {"max_features": columns, "min_samples_leaf": _log_int(1, 50)}
    by_algorithm = {
        "Linear": {"scaler": scaler, "C" if classes else "alpha": _log_float(1e-3, 1e4)},
        "LightGBM": {
            "learning_rate": rate,
            "num_leaves": _log_int(2, 128),
            "min_child_samples": _log_int(2, 100),
            "colsample_bytree": columns,
            "subsample": sample,
            "reg_lambda": penalty,
            "extra_trees": CategoricalDistribution([False, True]),
        },
        "XGBoost": {
            "learning_rate": rate,
            "max_depth": IntDistribution(1, 10),
            "min_child_weight": _log_float(0.05, 50),
            "colsample_bynode": columns,
            "subsample": sample,
            "reg_lambda": penalty,
            "max_bin": CategoricalDistribution([64, 256]),
        },
        "SVM": {
            "scaler": scaler,
            "C": _log_float(0.03, 300),
            "relative_gamma": _log_float(0.01, 10),
            "kernel": CategoricalDistribution(["rbf", "poly"]),
            "degree": IntDistribution(2, 3),
        }
        | ({} if classes else {"epsilon": _log_float(0.01, 1)}),
        "ExtraTrees": forest,
        "RandomForest": forest | {"max_samples": FloatDistribution(0.2, 1)},
        "HistGradientBoosting": {
            "learning_rate": _log_float(0.03, 0.4),
            "max_leaf_nodes": _log_int(2, 64),
            "min_samples_leaf": _log_int(2, 100),
            "max_features": columns,
            "l2_regularization": penalty,
        },
    }
    return {
        name: space for name, space in by_algorithm.items() if name != "SVM" or rows <= MAX_SVM_ROWS
    }


@dataclass
class Split:
    """A split has training and test rows. Classes are numbered from 0. A regression has none."""

    X_train: pd.DataFrame
    y_train: Array
    X_test: pd.DataFrame
    y_test: Array
    classes: int
    _matrices: dict[str | None, tuple[Array, Array]] = field(default_factory=dict)

    def output(self, algorithm: str, params: Params) -> Array:
        """Fit a model on the training rows, and return its output for the test rows.

        The output is a regression's prediction, a score for the second of two classes, or the
        probabilities of several classes.
        """
        scaler = None if algorithm in ROUNDS else params.get("scaler", "standard")
        X, X_test = self._encoded(scaler)
        model = self._estimator(algorithm, params, X)
        model.fit(X, self._target(self.y_train), **self._fit_arguments(algorithm))
        return self._predict(model, X_test)

    def output_and_rounds(self, algorithm: str, params: Params) -> tuple[Array, int]:
        """Fit a booster that stops early on the test rows, and return its output and its rounds."""
        X, X_test = self._encoded(None)
        y, y_test = self._target(self.y_train), self._target(self.y_test)
        model = self._estimator(algorithm, params | {ROUNDS[algorithm]: MAX_ROUNDS}, X)
        if algorithm == "LightGBM":
            stop = lightgbm.early_stopping(PATIENCE, verbose=False)
            early_stopping = {"eval_X": X_test, "eval_y": y_test, "callbacks": [stop]}
            model.fit(X, y, **early_stopping, **self._fit_arguments(algorithm))
            return self._predict(model, X_test), model.best_iteration_
        if algorithm == "XGBoost":
            model.set_params(early_stopping_rounds=PATIENCE)
            model.fit(X, y, eval_set=[(X_test, y_test)], verbose=False)
            return self._predict(model, X_test), model.best_iteration + 1
        # HistGradientBoosting predicts with all rounds, including those after the best one.
        model.set_params(early_stopping=True, n_iter_no_change=PATIENCE // 2)
        model.fit(X, y, X_val=X_test, y_val=y_test)
        return self._predict(model, X_test), model.n_iter_

    @property
    def _is_category(self) -> Array:
        return np.array([not pd.api.types.is_numeric_dtype(kind) for kind in self.X_train.dtypes])

    def _encoded(self, scaler: str | None) -> tuple[Array, Array]:
        """Return the training and the test matrix, with the categorical columns first.

        A booster has no scaler, and takes category codes and missing values as they are.
        """
        if scaler not in self._matrices:
            if scaler is None:
                numbers = "passthrough"
                levels = preprocessing.OrdinalEncoder(
                    handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=250
                )
            else:
                imputer = SimpleImputer(strategy="median", add_indicator=True)
                numbers = make_pipeline(imputer, SCALERS[scaler]())
                levels = preprocessing.OneHotEncoder(
                    handle_unknown="infrequent_if_exist", max_categories=50, sparse_output=False
                )
            is_category = self._is_category
            encoder = make_column_transformer((levels, is_category), (numbers, ~is_category))
            self._matrices[scaler] = (
                encoder.fit_transform(self.X_train).astype(float),
                encoder.transform(self.X_test).astype(float),
            )
        return self._matrices[scaler]

    def _estimator(self, algorithm: str, params: Params, X: Array) -> Any:
        is_category = np.arange(X.shape[1]) < self._is_category.sum()
        fixed: dict[str, Params] = {
            "LightGBM": {"n_jobs": 1, "verbose": -1, "subsample_freq": 1, "force_col_wise": True},
            "XGBoost": {
                "n_jobs": 1,
                "enable_categorical": True,
                "feature_types": ["c" if flag else "q" for flag in is_category],
            },
            "SVM": {"coef0": 1.0, "max_iter": 100_000}
            | ({"probability": True} if self.classes > 2 else {}),
            "HistGradientBoosting": {"categorical_features": is_category}
            | ({"early_stopping": False} if params else {}),
        }
        arguments = fixed.get(algorithm, {}) | params
        arguments.pop("scaler", None)
        if "relative_gamma" in arguments:
            arguments["gamma"] = arguments.pop("relative_gamma") / (X.shape[1] * X.var())
        model = ESTIMATORS[algorithm][self.classes > 0](**arguments)
        return model.set_params(random_state=0) if "random_state" in model.get_params() else model

    def _fit_arguments(self, algorithm: str) -> Params:
        categories = list(range(self._is_category.sum()))
        return {"categorical_feature": categories} if algorithm == "LightGBM" else {}

    def _target(self, y: Array) -> Array:
        """Standardise a regression target, as the SVM's defaults and the penalties assume."""
        return y if self.classes else (y - self.y_train.mean()) / self.y_train.std()

    def _predict(self, model: Any, X: Array) -> Array:
        if not self.classes:
            return np.asarray(model.predict(X) * self.y_train.std() + self.y_train.mean())
        if self.classes > 2:
            probabilities = np.asarray(model.predict_proba(X), float)
            return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))
        # ROC AUC needs only a ranking, which spares the SVM the five fits of its calibration.
        is_svm = isinstance(model, svm.SVC)
        return np.asarray(model.decision_function(X) if is_svm else model.predict_proba(X)[:, 1])
