"""CatBoost takes categories only as integer columns of a DataFrame."""

from operator import methodcaller
from typing import Any

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.libraries.plain import Library, TrainingRows

_FEW_ROUNDS = 200


class CatBoost(Library):
    paths = ("catboost.",)
    rounds_parameter = "iterations"
    threads_parameter = "thread_count"
    quiet = {"verbose": False, "allow_writing_files": False}
    monotone_parameter = "monotone_constraints"
    category_parameters = ("cat_features", "text_features", "embedding_features")
    missing_code = -1

    @classmethod
    def with_rounds(cls, arguments: Params, rounds: int, classes: int) -> Params:
        """Keep two defaults that CatBoost would lower for few rounds, which gives another model."""
        usual = {"max_ctr_complexity": 4}
        if classes == 2 and arguments.get("loss_function", "Logloss") == "Logloss":
            usual["leaf_estimation_iterations"] = 10
        return super().with_rounds(
            usual | arguments if rounds < _FEW_ROUNDS else arguments, rounds, classes
        )

    @staticmethod
    def synonyms() -> dict[str, list[str]]:
        """Return the names of the parameters that we set, since CatBoost refuses two for one."""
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

    def fit_with_early_stopping(
        self, model: Any, rows: TrainingRows, validation: TrainingRows
    ) -> None:
        settings = model.get_params()
        columns = {name: settings.get(name) for name in self.category_parameters}
        pool = import_object("catboost.Pool")
        eval_set = pool(validation.X, validation.y, weight=validation.weights, **columns)
        self.fit(model, rows, eval_set=eval_set)

    @classmethod
    def needs_validation_rows(cls, settings: Params) -> bool:
        names = ("early_stopping_rounds", "od_wait", "od_pval", "od_type", "use_best_model")
        return any(settings.get(name) for name in names)

    @classmethod
    def ignored_parameters(cls, settings: Params) -> dict[str, str]:
        has_categories = settings.get("cat_features") is not None
        return {} if has_categories else {"one_hot_max_size": "cat_features is not set"}

    @classmethod
    def rejects(cls, settings: Params) -> bool:
        return settings.get("bootstrap_type") in ("Bayesian", "No") and "subsample" in settings

    @staticmethod
    def only_rounds(count: int) -> Params:
        return {"ntree_end": count, "thread_count": 1}
