"""scikit-learn's histogram gradient boosting."""

from typing import Any

import numpy as np

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.libraries.plain import Library, Rows


class HistGradientBoosting(Library):
    paths = ("sklearn.ensemble.HistGradientBoosting", "sklearn.ensemble._hist_gradient_boosting.")
    rounds_parameter = "max_iter"

    @classmethod
    def with_rounds(cls, arguments: Params, rounds: int, classes: int) -> Params:
        """Above 10,000 rows it would otherwise set some aside, and stop by itself."""
        return super().with_rounds(arguments, rounds, classes) | {"early_stopping": False}

    def fit(self, model: Any, rows: Rows, **options: Any) -> None:
        """It raises on a column that is empty in these rows. No tree splits on a constant."""
        if isinstance(X := rows.X, np.ndarray):
            is_empty = np.isnan(X).all(axis=0)
            X = np.where(is_empty, 0, X) if is_empty.any() else X
        else:
            numbers = X.select_dtypes("number")
            X = X.fillna(dict.fromkeys(numbers.columns[numbers.isna().all()], 0))
        super().fit(model, rows._replace(X=X), **options)

    def category_arguments(self) -> Params:
        return {"categorical_features": self.categories} if self.categories else {}

    @classmethod
    def after_rounds(cls, booster: Any, method: str, X: Any, rounds: list[int]) -> list[Array]:
        staged = enumerate(getattr(booster, f"staged_{method}")(X), start=1)
        return [output for count, output in staged if count in rounds]
