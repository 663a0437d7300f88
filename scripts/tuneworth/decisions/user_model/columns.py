"""Tell whether the user's model counts on its columns being exactly as the table has them."""

from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from tuneworth.models.composition import direct_parameters, nested_estimators
from tuneworth.models.libraries import library_of


def has_own_preprocessing(model: Any) -> bool:
    """Return whether it holds a pipeline, whose steps are written for the user's own columns."""
    return any(isinstance(part, Pipeline | ColumnTransformer) for part in nested_estimators(model))


def is_plain_library_model(model: Any) -> bool:
    """Return whether it is a library's estimator with no transformer inside."""
    first, *others = nested_estimators(model)
    is_library = library_of(first).rounds_parameter or type(first).__module__.startswith("sklearn.")
    return bool(is_library) and not any(hasattr(type(part), "transform") for part in others)


def names_categorical_columns(model: Any) -> bool:
    """Return whether the user has told a booster which columns are categorical."""
    for part in nested_estimators(model):
        library, settings = library_of(part), direct_parameters(part)
        names = [alias for name in library.category_parameters for alias in library.names_of(name)]
        values = (settings.get(name) for name in names)
        if any(value is not None and str(value) not in ("from_dtype", "auto") for value in values):
            return True
    return False


def refers_to_positions(model: Any) -> bool:
    """Return whether a setting picks columns by position, so that none may be left out."""
    for part in nested_estimators(model):
        settings = direct_parameters(part)
        values = [columns for *_, columns in settings.get("transformers") or []]
        library = library_of(part)
        names = [*library.category_parameters, "interaction_constraints", "interaction_cst"]
        values += [settings.get(alias) for name in names for alias in library.names_of(name)]
        if any(map(_holds_positions, values)):
            return True
    return False


def _holds_positions(value: Any) -> bool:
    if isinstance(value, slice):
        return _holds_positions([value.start, value.stop])
    if isinstance(value, list | tuple | set | range | np.ndarray):
        return any(map(_holds_positions, value))
    return isinstance(value, int | np.integer)
