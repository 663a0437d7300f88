"""Look inside a user's estimator, which may hold other estimators at any depth."""

import re
from collections.abc import Collection, Iterator
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from tuneworth.core.struct import Params

_LONGEST_DESCRIPTION = 400


def is_estimator(value: Any) -> bool:
    return hasattr(value, "fit") and not isinstance(value, type)


def direct_parameters(estimator: Any) -> Params:
    """Return an estimator's own parameters, without the nested ones."""
    return dict(estimator.get_params(deep=False)) if hasattr(estimator, "get_params") else {}


def nested_values(value: Any) -> Iterator[Any]:
    """Yield the value and everything within its parameters, lists and dictionaries.

    A `FrozenEstimator` is yielded, but not entered, since nothing in it is ever fitted.
    """
    yield value
    if is_estimator(value) and not isinstance(value, FrozenEstimator):
        value = direct_parameters(value)
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from nested_values(item)


def nested_estimators(model: Any) -> list[Any]:
    """Return the model and every estimator within it, including those in a search's grid."""
    return list(filter(is_estimator, nested_values(model)))


def inner_predictors(model: Any) -> list[Any]:
    """Return the estimators to which a pipeline, a wrapper or an ensemble leaves the predicting."""
    if isinstance(model, Pipeline):
        return [model.steps[-1][1]]
    if isinstance(model, FrozenEstimator):
        return []
    parameters = direct_parameters(model)
    members = parameters.get("estimators") or []
    values = [
        *parameters.values(),
        *(pair[1] for pair in members if isinstance(pair, tuple | list)),
    ]
    return [value for value in values if is_estimator(value) and _predicts(value)]


def nested_predictors(model: Any) -> list[Any]:
    """Return the model and its inner predictors at any depth, leaving out its preprocessing."""
    inner = (nested_predictors(predictor) for predictor in inner_predictors(model))
    return [model, *(predictor for predictors in inner for predictor in predictors)]


def _predicts(estimator: Any) -> bool:
    if isinstance(estimator, Pipeline):
        return _predicts(estimator.steps[-1][1])
    return hasattr(type(estimator), "predict")


def unfitted_copy(estimator: Any) -> Any:
    """Clone an estimator, even if it holds one that scikit-learn's `clone` refuses.

    CatBoost's constructor copies `cat_features`, which `clone` takes for a fault.
    """
    try:
        return clone(estimator)
    except RuntimeError:
        return type(estimator)(**_copy_value(direct_parameters(estimator)))


def _copy_value(value: Any) -> Any:
    if is_estimator(value):
        return unfitted_copy(value)
    if type(value) is dict:
        return {key: _copy_value(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_copy_value, value))
    return clone(value, safe=False)


def has_preprocessing_steps(model: Any) -> bool:
    """Return whether the model is a plain `Pipeline` with steps before its last.

    A subclass such as imbalanced-learn's does not count, since its steps may change the rows.
    """
    return type(model) is Pipeline and len(model.steps) > 1


def count_untuned_steps(model: Any, tuned_parameters: Collection[str]) -> int:
    """Return how many of a pipeline's first preprocessing steps have none of these parameters."""
    if not has_preprocessing_steps(model):
        return 0
    tuned_steps = {name.partition("__")[0] for name in tuned_parameters}
    names = [name for name, _ in model.steps]
    return next((at for at, name in enumerate(names) if name in tuned_steps), len(names) - 1)


def describe_estimator(estimator: Any) -> str:
    """Return an estimator's class and its settings that are not the defaults, on one line."""
    text = " ".join(repr(estimator).split())
    if not hasattr(estimator, "steps") and (" object at 0x" in text or "=None, ..." in text):
        # CatBoost's repr shows no setting, and XGBoost's shows every one.
        given = {
            k: v for k, v in direct_parameters(estimator).items() if str(v) not in ("None", "nan")
        }
        text = f"{type(estimator).__name__}({', '.join(f'{k}={v!r}' for k, v in given.items())})"
    text = re.sub(r" at 0x[0-9a-f]+", "", text)  # An address would differ from run to run.
    return text if len(text) <= _LONGEST_DESCRIPTION else f"{text[:_LONGEST_DESCRIPTION]} ..."
