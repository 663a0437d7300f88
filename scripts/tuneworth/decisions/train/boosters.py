"""How each library takes categories and stops early. Categories are always the first columns."""

import inspect
from typing import Any, NamedTuple

from sklearn.utils.validation import has_fit_parameter

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.weights import weight_parameter

MAX_ROUNDS = 1000
PATIENCE = 20


class Rows(NamedTuple):
    X: Any  # a matrix or, for some models, a DataFrame
    y: Array
    weights: Array | None

    def take(self, chosen: Array) -> "Rows":
        return Rows(*(values if values is None else values[chosen] for values in self))  # type: ignore[arg-type]

    def weights_as(self, name: str | None) -> Params:
        return {} if self.weights is None or name is None else {name: self.weights}


class Plain:
    """Any estimator. One that stops early takes `X_val` and `y_val`, as scikit-learn's do."""

    rounds_parameter: str | None = None

    def __init__(self, categories: int, columns: int) -> None:
        self.categories, self.columns = list(range(categories)), columns

    def arguments(self) -> Params:
        """For the constructor. Each fit gets one thread, since fits run side by side."""
        return {}

    def fit_arguments(self) -> Params:
        return {}

    def fit(self, model: Any, rows: Rows, **options: Any) -> None:
        weights = rows.weights_as(weight_parameter(model))
        model.fit(rows.X, rows.y, **self.fit_arguments(), **weights, **options)

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int | None:
        """The best number of rounds, if a later fit can be given it."""
        name = "sample_weight_val" if has_fit_parameter(model, "sample_weight_val") else None
        self.fit(model, rows, X_val=watched.X, y_val=watched.y, **watched.weights_as(name))
        return None


class LightGBM(Plain):
    rounds_parameter = "n_estimators"

    def arguments(self) -> Params:
        return {"n_jobs": 1}

    def fit_arguments(self) -> Params:
        return {"categorical_feature": self.categories} if self.categories else {}

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        stop = import_object("lightgbm.early_stopping")(PATIENCE, verbose=False)
        weights = None if watched.weights is None else [watched.weights]
        self.fit(model, rows, eval_set=[watched[:2]], eval_sample_weight=weights, callbacks=[stop])
        return int(model.best_iteration_)


class XGBoost(Plain):
    rounds_parameter = "n_estimators"

    def arguments(self) -> Params:
        kinds = ["c"] * len(self.categories) + ["q"] * (self.columns - len(self.categories))
        native = {"enable_categorical": True, "feature_types": kinds} if self.categories else {}
        return {"n_jobs": 1} | native

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        model.set_params(early_stopping_rounds=PATIENCE)
        weights = None if watched.weights is None else [watched.weights]
        self.fit(model, rows, eval_set=[watched[:2]], sample_weight_eval_set=weights, verbose=False)
        return int(model.best_iteration) + 1


class HistGradientBoosting(Plain):
    rounds_parameter = "max_iter"

    def arguments(self) -> Params:
        return {"categorical_features": self.categories} if self.categories else {}

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        model.set_params(early_stopping=True)
        super().fit_while_improving(model, rows, watched)
        return int(model.validation_score_.argmax())


class CatBoost(Plain):
    rounds_parameter = "iterations"

    def arguments(self) -> Params:
        quiet = {"verbose": False, "allow_writing_files": False}
        return quiet | {"thread_count": 1, "cat_features": self.categories}

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        pool = import_object("catboost.Pool")(*watched[:2], self.categories, weight=watched.weights)
        self.fit(model, rows, eval_set=pool, early_stopping_rounds=PATIENCE)
        return int(model.get_best_iteration()) + 1


_BY_MODULE = {
    "lightgbm": LightGBM,
    "xgboost": XGBoost,
    "sklearn.ensemble._hist_gradient_boosting": HistGradientBoosting,
    "catboost": CatBoost,
}


def library_of(class_path: str, estimator: Any = None) -> type[Plain]:
    """By the class's ancestors, so that a user's subclass is treated as its parent is."""
    made = import_object(class_path) if estimator is None else type(estimator)
    if inspect.isfunction(made) and inspect.getfullargspec(made).varkw:  # it takes our arguments
        made = type(made())
    for ancestor in getattr(made, "__mro__", ()):
        for module, library in _BY_MODULE.items():
            if f"{ancestor.__module__}.".startswith(f"{module}."):
                return library
    return Plain
