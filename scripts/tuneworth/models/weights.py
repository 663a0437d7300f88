"""Find out how an estimator's `fit` takes sample weights."""

import inspect
from typing import Any

import numpy as np
from sklearn import ensemble, feature_selection, model_selection, multiclass
from sklearn.calibration import CalibratedClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from tuneworth.data.dataset import Array
from tuneworth.models.composition import inner_predictors

NO_WEIGHTS = "its fit takes no sample weights"
SAMPLE_WEIGHT = "sample_weight"

# These pass `sample_weight` on to every member under that very name.
_ENSEMBLES = (
    ensemble.VotingClassifier,
    ensemble.VotingRegressor,
    ensemble.StackingClassifier,
    ensemble.StackingRegressor,
)
# These take arguments for their inner estimator only through scikit-learn's metadata routing.
_ROUTING_ONLY = (
    model_selection.FixedThresholdClassifier,
    model_selection.TunedThresholdClassifierCV,
    multiclass.OneVsOneClassifier,
    multiclass.OneVsRestClassifier,
    multiclass.OutputCodeClassifier,
    feature_selection.RFECV,
)


def weight_parameters(model: Any) -> list[str]:
    """Return the names under which `model.fit` must get sample weights, or none if it cannot."""
    inner = [weight_parameters(predictor) for predictor in inner_predictors(model)]
    if isinstance(model, Pipeline):
        return [f"{model.steps[-1][0]}__{name}" for name in inner[0]]
    if isinstance(model, _ROUTING_ONLY) or not hasattr(model, "fit"):
        return []
    if isinstance(model, _ENSEMBLES):
        return [SAMPLE_WEIGHT] if all(names == [SAMPLE_WEIGHT] for names in inner) else []
    if isinstance(model, CalibratedClassifierCV) and inner:
        # The calibration needs the weights too, besides the classifier within.
        return sorted({SAMPLE_WEIGHT, *inner[0]}) if inner[0] else []
    if has_fit_parameter(model, SAMPLE_WEIGHT):
        return [SAMPLE_WEIGHT]
    if not _takes_any_keyword(model.fit):
        return []
    if not inner:
        return [SAMPLE_WEIGHT]
    return inner[0] if all(names == inner[0] for names in inner) else []


def _takes_any_keyword(function: Any) -> bool:
    parameters = inspect.signature(function).parameters.values()
    return any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters)


def around_one(weights: Array) -> Array:
    """Rescale weights to a mean of 1, so that their unit does not change a model's penalties."""
    return np.asarray(weights / weights.mean())
