"""XGBoost accepts a wrong parameter silently, and takes classes only as 0, 1, 2 and so on."""

from typing import Any

from tuneworth.core.struct import Params
from tuneworth.models.libraries.plain import Library, TrainingRows

_ALIASES = {
    "learning_rate": "eta",
    "reg_lambda": "lambda",
    "reg_alpha": "alpha",
    "gamma": "min_split_loss",
}
_TREE_PARAMETERS = [
    *("max_depth", "max_leaves", "max_bin", "min_child_weight", "gamma", "subsample"),
    *("colsample_bytree", "colsample_bylevel", "colsample_bynode"),
]


class XGBoost(Library):
    paths = ("xgboost.",)
    rounds_parameter = "n_estimators"
    threads_parameter = "n_jobs"
    monotone_parameter = "monotone_constraints"
    category_parameters = ("feature_types",)
    takes_labels = False

    def category_arguments(self) -> Params:
        kinds = ["c" if is_category else "q" for is_category in self.is_category]
        return {"enable_categorical": True, "feature_types": kinds} if self.categories else {}

    def fit_with_early_stopping(
        self, model: Any, rows: TrainingRows, validation: TrainingRows
    ) -> None:
        weights = [validation.weights] if validation.weights is not None else None
        eval_set = [(validation.X, validation.y)]
        self.fit(model, rows, eval_set=eval_set, sample_weight_eval_set=weights, verbose=False)

    @classmethod
    def needs_validation_rows(cls, settings: Params) -> bool:
        callbacks = [type(callback).__name__ for callback in settings.get("callbacks") or []]
        return bool(settings.get("early_stopping_rounds")) or "EarlyStopping" in callbacks

    @classmethod
    def ignored_parameters(cls, settings: Params) -> dict[str, str]:
        if settings.get("booster") == "gblinear":
            return dict.fromkeys(_TREE_PARAMETERS, "booster is 'gblinear'")
        return (
            {"max_bin": "tree_method is 'exact'"} if settings.get("tree_method") == "exact" else {}
        )

    @classmethod
    def rejects(cls, settings: Params) -> bool:
        return (
            settings.get("tree_method") == "exact" and (settings.get("colsample_bynode") or 1) < 1
        )

    @staticmethod
    def only_rounds(count: int) -> Params:
        return {"iteration_range": (0, count)}

    @staticmethod
    def synonyms() -> dict[str, list[str]]:
        return {name: [name, alias] for name, alias in _ALIASES.items()}

    @classmethod
    def parameter_names(cls, kind: Any) -> set[str]:
        return {*kind().get_params(), *_ALIASES.values()}

    @staticmethod
    def stated_defaults(model: Any) -> Params:
        """Return the settings, except those that XGBoost leaves to its C++ core and calls None."""
        return {name: value for name, value in model.get_params().items() if value is not None}
