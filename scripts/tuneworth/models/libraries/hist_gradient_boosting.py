"""scikit-learn's histogram gradient boosting."""

from typing import Any

from tuneworth.core.struct import Params
from tuneworth.models.libraries.plain import Library, Rows


class HistGradientBoosting(Library):
    paths = ("sklearn.ensemble.HistGradientBoosting", "sklearn.ensemble._hist_gradient_boosting.")
    rounds_parameter = "max_iter"

    def category_arguments(self) -> Params:
        return {"categorical_features": self.categories} if self.categories else {}

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> int:
        model.set_params(early_stopping=True)
        super().fit_while_improving(model, rows, watched)
        return int(model.validation_score_.argmax())
