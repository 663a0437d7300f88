"""These checks import an algorithm's class, and find faults in its settings before training."""

import inspect
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError, describe, suggest
from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.models import internals
from tuneworth.models.calls import EstimatorCall
from tuneworth.models.estimators import estimator_call
from tuneworth.models.libraries import library_at
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import Choice, Dimension, parse_space
from tuneworth.store.own_code import make_importable

_DUMMY_TARGET = np.array([0, 1])


def check_algorithm(algorithm: Algorithm) -> None:
    """Raise a UserError if the class, a parameter's name or value, or the task is wrong.

    The estimator is built with its defaults and with the extreme values of each parameter, but it
    is not fitted.
    """
    config_key = f"algorithms.{algorithm.name}"
    try:
        make_importable(algorithm.folder)
        estimator_class = import_object(algorithm.class_path)
    except Exception as error:
        raise UserError(
            f"{config_key}: cannot import {algorithm.class_path} ({describe(error)}). Write it as "
            "module.Class, with the module installed or in a .py file beside the config."
        ) from error
    if not (
        inspect.isclass(estimator_class)
        and hasattr(estimator_class, "fit")
        and hasattr(estimator_class, "predict")
    ):
        raise UserError(
            f"{config_key}: {algorithm.class_path} is not a class with fit and predict."
        )
    space = parse_space(algorithm.space)
    extreme_params = [{name: value} for name in space for value in extremes(space[name])]
    for params in [{}, *extreme_params]:
        try:
            call = _model_call(algorithm, params)
            _check_names(call, estimator_class)
            model = call.build()
            internals.check_parameter_values(model)
        except Exception as error:
            raise UserError(f"{config_key}: {describe(error)}") from error
    given = {*algorithm.space, *algorithm.fixed} - algorithm.inert.keys()
    try:
        library_at(algorithm.class_path).check_heeded(estimator_class, given, algorithm.fixed)
    except ValueError as error:
        raise UserError(f"{config_key}: {error}") from error
    _check_task(model, algorithm.task, config_key)


def library_defaults(algorithm: Algorithm) -> Params:
    """Return the default value of each parameter of the space, as far as it is known."""
    model = _model_call(algorithm, {}).build()
    defaults = library_at(algorithm.class_path).stated_defaults(model)
    space = parse_space(algorithm.space)
    within_space = {name: value for name, value in defaults.items() if value in space.get(name, ())}
    defaults |= algorithm.defaults | within_space | algorithm.fixed
    return {
        name: defaults[name]
        for name in algorithm.space
        if name in defaults and isinstance(defaults[name], str | int | float | None)
    }


def extremes(dimension: Dimension) -> list[Any]:
    """Return every value of a categorical dimension, or both ends of a range."""
    if isinstance(dimension, Choice):
        return list(dimension.values)
    return [dimension.at(0), dimension.at(1)]


def _model_call(algorithm: Algorithm, params: Params) -> EstimatorCall:
    """Return the call that builds the estimator itself, without an adapter's wrapper."""
    call = estimator_call(algorithm, params, 0, _DUMMY_TARGET)
    return call.args[-1] if call.args else call


def _check_names(call: EstimatorCall, estimator_class: Any) -> None:
    if (valid := library_at(call.path).parameter_names(estimator_class)) is None:
        return
    if unknown := call.kwargs.keys() - valid:
        name = min(unknown)
        raise TypeError(f"{call.path} has no parameter {name!r}. {suggest(name, valid)}")


def _check_task(model: Any, task: str, config_key: str) -> None:
    tags = model.__sklearn_tags__() if hasattr(model, "__sklearn_tags__") else None
    wrong_type = "regressor" if task == "classification" else "classifier"
    if tags and tags.estimator_type == wrong_type:
        raise UserError(f"{config_key}: its task is {task}, but its class is a {wrong_type}.")
