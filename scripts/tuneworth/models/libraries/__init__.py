"""Each module here serves a library whose estimators need more than `Class(**params).fit(X, y)`.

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
    """Return the library of a class by its import path alone, which imports nothing."""
    return next((known for known in _LIBRARIES if class_path.startswith(known.paths)), Library)


def library_of(estimator: Any) -> type[Library]:
    """Return an estimator's library by its class's ancestors, so that subclasses count too."""
    return _library_of_class(type(estimator))


def library_of_path(class_path: str) -> type[Library]:
    """Return the library of the class, or of the function's result, with this import path."""
    made = import_object(class_path)
    if inspect.isfunction(made) and inspect.getfullargspec(made).varkw:  # It takes our arguments.
        made = type(made())
    return _library_of_class(made)


def _library_of_class(kind: Any) -> type[Library]:
    paths = (f"{parent.__module__}.{parent.__name__}" for parent in getattr(kind, "__mro__", ()))
    return next((known for known in map(library_at, paths) if known is not Library), Library)
