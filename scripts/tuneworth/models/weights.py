"""How an estimator is given the rows' weights."""

from typing import Any

import numpy as np
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from tuneworth.data.dataset import Array

NO_WEIGHTS = "its fit takes no sample weights"


def weight_parameter(model: Any) -> str | None:
    """The name under which its `fit` takes them, if it does."""
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return (inner := weight_parameter(last)) and f"{name}__{inner}"
    fitted = model.estimator if isinstance(model, CalibratedClassifierCV) else model
    return "sample_weight" if has_fit_parameter(fitted, "sample_weight") else None


def around_one(weights: Array) -> Array:
    """Libraries set their penalties against the weights' sum, which must not hang on a unit."""
    return np.asarray(weights / weights.mean())
