"""Checks of an algorithm that need its class, made before any training."""

import inspect
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError, describe, suggest
from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.models import internals
from tuneworth.models.calls import Call
from tuneworth.models.estimators import estimator_call
from tuneworth.models.libraries import library_at
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import Choice, Dimension, parse_space
from tuneworth.store.own_code import make_importable

_ANY_TARGET = np.array([0, 1])


def check_algorithm(algorithm: Algorithm) -> None:
    where = f"algorithms.{algorithm.name}"
    try:
        make_importable(algorithm.folder)
        kind = import_object(algorithm.class_path)
    except Exception as error:
        raise UserError(
            f"{where}: cannot import {algorithm.class_path} ({describe(error)}). Write it as "
            "module.Class, with the module installed or in a .py file beside the config."
        ) from error
    if not (inspect.isclass(kind) and hasattr(kind, "fit") and hasattr(kind, "predict")):
        raise UserError(f"{where}: {algorithm.class_path} is not a class with fit and predict.")
    space = parse_space(algorithm.space)
    for params in [{}, *({name: value} for name in space for value in extremes(space[name]))]:
        try:
            call = _model_call(algorithm, params)
            _check_names(call, kind)
            model = call.build()
            internals.check_parameter_values(model)
        except Exception as error:
            raise UserError(f"{where}: {describe(error)}") from error
    given = {*algorithm.space, *algorithm.fixed} - algorithm.inert.keys()
    try:
        library_at(algorithm.class_path).check_heeded(kind, given, algorithm.fixed)
    except ValueError as error:
        raise UserError(f"{where}: {error}") from error
    _check_task(model, algorithm.task, where)


def library_defaults(algorithm: Algorithm) -> Params:
    """The default of each parameter of the space, where the estimator states it."""
    model = _model_call(algorithm, {}).build()
    stated = library_at(algorithm.class_path).stated_defaults(model)
    space = parse_space(algorithm.space)
    found = {name: value for name, value in stated.items() if value in space.get(name, ())}
    stated |= algorithm.defaults | found | algorithm.fixed
    return {
        name: stated[name]
        for name in algorithm.space
        if name in stated and isinstance(stated[name], str | int | float | None)
    }


def extremes(dimension: Dimension) -> list[Any]:
    """Each choice, or both ends of a range."""
    return (
        list(dimension.values)
        if isinstance(dimension, Choice)
        else [dimension.at(0), dimension.at(1)]
    )


def _model_call(algorithm: Algorithm, params: Params) -> Call:
    call = estimator_call(algorithm, params, 0, _ANY_TARGET)
    return call.args[-1] if call.args else call  # a translation may wrap the model


def _check_names(call: Call, kind: Any) -> None:
    if (valid := library_at(call.path).parameter_names(kind)) is None:
        return
    for name in sorted(call.kwargs.keys() - valid):
        raise TypeError(f"{call.path} has no parameter {name!r}. {suggest(name, valid)}")


def _check_task(model: Any, task: str, where: str) -> None:
    tags = model.__sklearn_tags__() if hasattr(model, "__sklearn_tags__") else None
    other = "regressor" if task == "classification" else "classifier"
    if tags and tags.estimator_type == other:
        raise UserError(f"{where}: its task is {task}, but its class is a {other}.")
