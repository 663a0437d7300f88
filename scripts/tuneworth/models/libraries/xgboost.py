"""XGBoost, which takes a wrong parameter in silence, and classes only as 0, 1, 2 and so on."""

from typing import Any

from tuneworth.core.struct import Params
from tuneworth.models.libraries.plain import Library

_ALIASES = {
    "learning_rate": "eta",
    "reg_lambda": "lambda",
    "reg_alpha": "alpha",
    "gamma": "min_split_loss",
}


class XGBoost(Library):
    paths = ("xgboost.",)
    rounds_parameter = "n_estimators"
    threads_parameter = "n_jobs"
    takes_labels = False

    def category_arguments(self) -> Params:
        kinds = ["c" if is_category else "q" for is_category in self.is_category]
        return {"enable_categorical": True, "feature_types": kinds} if self.categories else {}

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
        """It says None for a default that is left to its C++ core."""
        return {name: value for name, value in model.get_params().items() if value is not None}
