"""Checks of an algorithm that need its class, made before any training."""

import inspect
import itertools
from typing import Any

import numpy as np

from tuneworth.core.errors import UserError, describe, suggest
from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.models import internals
from tuneworth.models.calls import Call
from tuneworth.models.estimators import estimator_call
from tuneworth.models.settings import Algorithm
from tuneworth.search.spaces import Choice, Dimension, parse_space
from tuneworth.store.own_code import make_importable

_ANY_TARGET = np.array([0, 1])
_XGBOOST_SYNONYMS = {
    own: [own, other]
    for own, other in [
        ("learning_rate", "eta"),
        ("reg_lambda", "lambda"),
        ("reg_alpha", "alpha"),
        ("gamma", "min_split_loss"),
    ]
}
# LightGBM's scikit-learn class looks these up under every alias.
_HEEDED_BY_ANY_NAME = {"num_iterations", "objective", "num_threads"}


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
    _refuse_ignored_names(algorithm, kind, where)
    _check_task(model, algorithm.task, where)


def library_defaults(algorithm: Algorithm) -> Params:
    """The default of each parameter of the space, where the estimator states it."""
    model = _model_call(algorithm, {}).build()
    stated = model.get_params() if hasattr(model, "get_params") else {}
    if algorithm.class_path.startswith("xgboost."):  # which says None for "left to the C++ core"
        stated = {name: value for name, value in stated.items() if value is not None}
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


def _refuse_ignored_names(algorithm: Algorithm, kind: Any, where: str) -> None:
    """The boosters know a parameter by several names, and in silence heed only one."""
    given = {*algorithm.space, *algorithm.fixed} - algorithm.inert.keys()
    if algorithm.class_path.startswith("xgboost."):
        _refuse_synonyms(given, _XGBOOST_SYNONYMS, where)
    elif algorithm.class_path.startswith("lightgbm."):
        _refuse_synonyms(given, internals.lightgbm_synonyms(), where)
        _refuse_outranked_aliases(given, set(inspect.signature(kind).parameters), where)
        _refuse_idle_subsampling(given, algorithm.fixed, where)


def _refuse_synonyms(given: set[str], synonyms: dict[str, list[str]], where: str) -> None:
    for names in synonyms.values():
        if len(used := sorted(given.intersection(names))) > 1:
            raise UserError(f"{where}: {used[0]} and {used[1]} are the same parameter. Keep one.")


def _refuse_outranked_aliases(given: set[str], arguments: set[str], where: str) -> None:
    """LightGBM's class passes its own arguments along, and they may outrank the user's alias.

    Its main name wins, then the shorter alias, then the first in the alphabet.
    """
    for main, names in internals.lightgbm_synonyms().items():
        for alias, own in itertools.product(
            given.intersection(names), arguments.intersection(names)
        ):
            ranks = [(name != main, len(name), name) for name in (own, alias)]
            if ranks[0] < ranks[1] and main not in _HEEDED_BY_ANY_NAME:
                raise UserError(f"{where}: LightGBM would ignore {alias}. Call it {own}.")


def _refuse_idle_subsampling(given: set[str], fixed: Params, where: str) -> None:
    synonyms = internals.lightgbm_synonyms()
    if any(fixed.get(name, name in given) for name in synonyms["bagging_freq"]):
        return
    for main in ("bagging_fraction", "pos_bagging_fraction", "neg_bagging_fraction"):
        for name in given.intersection(synonyms[main]):
            if fixed.get(name) != 1:
                raise UserError(
                    f"{where}: LightGBM would ignore {name}. Add `subsample_freq: 1` under `fixed`."
                )


def _model_call(algorithm: Algorithm, params: Params) -> Call:
    call = estimator_call(algorithm, params, 0, _ANY_TARGET)
    return call.args[-1] if call.args else call  # a translation may wrap the model


def _check_names(call: Call, kind: Any) -> None:
    parameters = inspect.signature(kind).parameters
    valid = set(parameters)
    if call.path.startswith("lightgbm."):  # the boosters take any name, and ignore a wrong one
        valid |= set(itertools.chain(*internals.lightgbm_synonyms().values()))
    elif call.path.startswith("xgboost."):
        valid |= set(kind().get_params()) | set(itertools.chain(*_XGBOOST_SYNONYMS.values()))
    elif any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return
    for name in sorted(call.kwargs.keys() - valid):
        raise TypeError(f"{call.path} has no parameter {name!r}. {suggest(name, valid)}")


def _check_task(model: Any, task: str, where: str) -> None:
    tags = model.__sklearn_tags__() if hasattr(model, "__sklearn_tags__") else None
    other = "regressor" if task == "classification" else "classifier"
    if tags and tags.estimator_type == other:
        raise UserError(f"{where}: its task is {task}, but its class is a {other}.")
