"""This module fits scikit-learn's histogram gradient boosting."""

from typing import Any

import numpy as np

from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.libraries.plain import Library, TrainingRows


class HistGradientBoosting(Library):
    paths = ("sklearn.ensemble.HistGradientBoosting", "sklearn.ensemble._hist_gradient_boosting.")
    rounds_parameter = "max_iter"
    monotone_parameter = "monotonic_cst"
    category_parameters = ("categorical_features",)

    @classmethod
    def with_rounds(cls, arguments: Params, rounds: int, classes: int) -> Params:
        """Switch off early stopping, which the library would start by itself above 10,000 rows."""
        return super().with_rounds(arguments, rounds, classes) | {"early_stopping": False}

    def fit(self, model: Any, rows: TrainingRows, **options: Any) -> None:
        """Fit with zeros in any column that is empty in these rows, on which it would raise."""
        if isinstance(X := rows.X, np.ndarray) and X.dtype.kind == "f":
            is_empty = np.isnan(X).all(axis=0)
            X = np.where(is_empty, 0, X) if is_empty.any() else X
        elif hasattr(X, "select_dtypes"):
            numbers = X.select_dtypes("number")
            X = X.fillna(dict.fromkeys(numbers.columns[numbers.isna().all()], 0))
        super().fit(model, rows._replace(X=X), **options)

    def category_arguments(self) -> Params:
        return {"categorical_features": self.categories} if self.categories else {}

    @classmethod
    def after_rounds(cls, booster: Any, method: str, X: Any, rounds: list[int]) -> list[Array]:
        staged = enumerate(getattr(booster, f"staged_{method}")(X), start=1)
        return [output for count, output in staged if count in rounds]
