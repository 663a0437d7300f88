"""CatBoost, which takes categories only as a DataFrame's whole numbers."""

from operator import methodcaller
from typing import Any

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.libraries.plain import Library

_FEW_ROUNDS = 200


class CatBoost(Library):
    paths = ("catboost.",)
    rounds_parameter = "iterations"
    threads_parameter = "thread_count"
    quiet = {"verbose": False, "allow_writing_files": False}
    missing_code = -1

    @classmethod
    def with_rounds(cls, arguments: Params, rounds: int, classes: int) -> Params:
        """Asked for few rounds, it would lower two defaults, and so fit another model."""
        usual = {"max_ctr_complexity": 4}
        if classes == 2 and arguments.get("loss_function", "Logloss") == "Logloss":
            usual["leaf_estimation_iterations"] = 10
        return super().with_rounds(
            usual | arguments if rounds < _FEW_ROUNDS else arguments, rounds, classes
        )

    @staticmethod
    def synonyms() -> dict[str, list[str]]:
        """Only of the parameters that we set. It refuses two names of one."""
        return {
            "random_seed": ["random_seed", "random_state"],
            "verbose": ["verbose", "silent", "logging_level", "verbose_eval"],
            "iterations": ["iterations", "n_estimators", "num_boost_round", "num_trees"],
            "depth": ["depth", "max_depth"],
            "l2_leaf_reg": ["l2_leaf_reg", "reg_lambda"],
            "learning_rate": ["learning_rate", "eta"],
        }

    @classmethod
    def native_encoder(cls, is_category: Array) -> Any:
        encoder = super().native_encoder(is_category)
        if not is_category.any():
            return encoder
        as_integers = methodcaller("astype", dict.fromkeys(range(is_category.sum()), int))
        steps = import_object("pandas.DataFrame"), as_integers
        return make_pipeline(encoder, *map(FunctionTransformer, steps))

    def category_arguments(self) -> Params:
        return {"cat_features": self.categories}

    @staticmethod
    def only_rounds(count: int) -> Params:
        return {"ntree_end": count, "thread_count": 1}
