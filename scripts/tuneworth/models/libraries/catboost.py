"""CatBoost, which takes categories only as a DataFrame's whole numbers."""

from operator import methodcaller
from typing import Any

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.encoding import native_encoder
from tuneworth.models.libraries.plain import PATIENCE, Library, Rows


class CatBoost(Library):
    paths = ("catboost.",)
    rounds_parameter = "iterations"
    threads_parameter = "thread_count"
    quiet = {"verbose": False, "allow_writing_files": False}

    @staticmethod
    def native_encoder(is_category: Array) -> Any:
        encoder = native_encoder(is_category, missing=-1)
        if not is_category.any():
            return encoder
        as_integers = methodcaller("astype", dict.fromkeys(range(is_category.sum()), int))
        steps = import_object("pandas.DataFrame"), as_integers
        return make_pipeline(encoder, *map(FunctionTransformer, steps))

    def category_arguments(self) -> Params:
        return {"cat_features": self.categories}

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        pool = import_object("catboost.Pool")(*watched[:2], self.categories, weight=watched.weights)
        self.fit(model, rows, eval_set=pool, early_stopping_rounds=PATIENCE)
        return int(model.get_best_iteration()) + 1
