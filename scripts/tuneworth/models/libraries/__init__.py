"""A file for each library whose estimators need more than `Class(**params).fit(X, y)`.

Each has a subclass of `Library`, and imports its library only when it is used.
"""

import inspect
from typing import Any

from tuneworth.core.extensions import import_object
from tuneworth.models.libraries.catboost import CatBoost
from tuneworth.models.libraries.hist_gradient_boosting import HistGradientBoosting
from tuneworth.models.libraries.lightgbm import LightGBM
from tuneworth.models.libraries.plain import Library
from tuneworth.models.libraries.svm import SVM
from tuneworth.models.libraries.xgboost import XGBoost

_LIBRARIES = (LightGBM, XGBoost, HistGradientBoosting, CatBoost, SVM)


def library_at(class_path: str) -> type[Library]:
    """By the path alone, which imports nothing."""
    return next((one for one in _LIBRARIES if class_path.startswith(one.paths)), Library)


def library_of(class_path: str, estimator: Any = None) -> type[Library]:
    """By the class's ancestors, so that a user's subclass is treated as its parent is."""
    made = import_object(class_path) if estimator is None else type(estimator)
    if inspect.isfunction(made) and inspect.getfullargspec(made).varkw:  # it takes our arguments
        made = type(made())
    paths = (f"{kind.__module__}.{kind.__name__}" for kind in getattr(made, "__mro__", ()))
    return next((one for one in map(library_at, paths) if one is not Library), Library)
