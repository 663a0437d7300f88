"""How each library takes categories and stops early. Categories are always the first columns."""

from typing import Any

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array

MAX_ROUNDS = 1000
PATIENCE = 20
Rows = tuple[Array, Array]  # features and targets


class Plain:
    """Any estimator. One that stops early takes `X_val` and `y_val`, as scikit-learn's do."""

    rounds_parameter: str | None = None

    def __init__(self, categories: int, columns: int) -> None:
        self.categories, self.columns = list(range(categories)), columns

    def arguments(self) -> Params:
        """For the constructor. Each fit gets one thread, since fits run side by side."""
        return {}

    def fit(self, model: Any, rows: Rows) -> None:
        model.fit(*rows)

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int | None:
        """The best number of rounds, if a later fit can be given it."""
        model.fit(*rows, X_val=watched[0], y_val=watched[1])
        return None


class LightGBM(Plain):
    rounds_parameter = "n_estimators"

    def arguments(self) -> Params:
        return {"n_jobs": 1}

    def fit(self, model: Any, rows: Rows, **options: Any) -> None:
        model.fit(*rows, categorical_feature=self.categories or "auto", **options)

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        stop = import_object("lightgbm.early_stopping")(PATIENCE, verbose=False)
        self.fit(model, rows, eval_set=[watched], callbacks=[stop])
        return int(model.best_iteration_)


class XGBoost(Plain):
    rounds_parameter = "n_estimators"

    def arguments(self) -> Params:
        kinds = ["c"] * len(self.categories) + ["q"] * (self.columns - len(self.categories))
        native = {"enable_categorical": True, "feature_types": kinds} if self.categories else {}
        return {"n_jobs": 1} | native

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        model.set_params(early_stopping_rounds=PATIENCE)
        model.fit(*rows, eval_set=[watched], verbose=False)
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
        model.fit(*rows, eval_set=watched, early_stopping_rounds=PATIENCE)
        return int(model.get_best_iteration()) + 1


_BY_MODULE = {
    "lightgbm": LightGBM,
    "xgboost": XGBoost,
    "sklearn.ensemble._hist_gradient_boosting": HistGradientBoosting,
    "catboost": CatBoost,
}


def library_of(class_path: str) -> type[Plain]:
    """By the class's ancestors, so that a user's subclass is treated as its parent is."""
    for ancestor in getattr(import_object(class_path), "__mro__", ()):
        for module, library in _BY_MODULE.items():
            if f"{ancestor.__module__}.".startswith(f"{module}."):
                return library
    return Plain
