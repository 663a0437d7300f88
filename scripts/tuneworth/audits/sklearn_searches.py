"""Read a fitted scikit-learn search, or its `cv_results_`, as a finished search."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from tuneworth.audits.finished_search import FinishedSearch, as_choice, distinct
from tuneworth.core.errors import UserError
from tuneworth.core.struct import Params
from tuneworth.core.wording import listed
from tuneworth.data.dataset import Array
from tuneworth.search.bounds import is_logarithmic
from tuneworth.search.settings import DeclaredDimension, DeclaredRange

MEAN, PARAMETER = "mean_test_", "param_"
_MOST_CHOICES = 12  # A parameter with more distinct numbers than this counts as a range.


def from_fitted_search(search: Any, scoring: Any) -> FinishedSearch:
    """Read a search such as `RandomizedSearchCV`. `scoring` may name one of several metrics."""
    if not hasattr(search, "cv_results_"):
        raise UserError(f"the {type(search).__name__} has not been fitted. Call its `fit` first.")
    own, refit = search.scoring, getattr(search, "refit", None)
    metric = _metric(search.cv_results_, scoring if isinstance(scoring, str) else refit)
    if isinstance(own, dict | list | tuple | set):
        own = own[metric] if isinstance(own, dict) else metric
    finished = from_cv_results(search.cv_results_, metric, type(search).__name__)
    return replace(
        finished,
        space=finished.space | _given_ranges(search, finished.space),
        scoring=own or _default_scoring(search.estimator),
        is_exhausted=finished.is_exhausted or hasattr(search, "param_grid"),
        estimator=search.estimator,
        cv=search.cv,
    )


def from_cv_results(results: Any, scoring: Any, name: str = "the search") -> FinishedSearch:
    """Read `cv_results_`, as a dictionary or a DataFrame."""
    metric, table = _metric(results, scoring), pd.DataFrame(results)
    is_halving = "n_resources" in table and "iter" in table
    if is_halving:  # Scores on fewer resources cannot be compared with the final ones.
        table = table[table["iter"] == table["iter"].max()]
    splits = [key for key in table if re.fullmatch(rf"split\d+_test_{re.escape(metric)}", str(key))]
    params, times = _params(table), table.filter(["mean_fit_time", "mean_score_time"])
    has_times = bool(splits) and "mean_fit_time" in times and not is_halving
    space = _observed_space(params)
    return FinishedSearch(
        name=name,
        values=_numbers(table, [MEAN + metric])[:, 0],
        is_maximised=True,
        params=params,
        space=space,
        seconds=np.nansum(_numbers(table, list(times)), axis=1) * len(splits)
        if has_times
        else None,
        fold_scores=_numbers(table, splits) if len(splits) > 1 else None,
        scoring=scoring if metric == "score" and scoring != "score" else metric,
        is_exhausted=_is_full_grid(params),
        is_halving=is_halving,
    )


def _metric(results: Any, wanted: Any) -> str:
    """Return the metric's name in the keys, which is "score" unless the search had several."""
    metrics = [str(key).removeprefix(MEAN) for key in results if str(key).startswith(MEAN)]
    if not metrics:
        raise UserError(
            "there is no column mean_test_score, so this is no `cv_results_` of scikit-learn. For "
            "Optuna, give the study or its storage, which also hold its direction and its ranges."
        )
    if len(metrics) > 1 and not (isinstance(wanted, str) and wanted in metrics):
        raise UserError(
            f"the search has several metrics ({listed(metrics)}). Name one with `scoring=`, or "
            "--metric."
        )
    return metrics[0] if len(metrics) == 1 else str(wanted)


def _default_scoring(estimator: Any) -> str | None:
    """Return the metric that a library's estimator reports from `score`."""
    last = estimator.steps[-1][1] if hasattr(estimator, "steps") else estimator
    owner = getattr(getattr(type(last), "score", None), "__qualname__", "")
    return {"ClassifierMixin.score": "accuracy", "RegressorMixin.score": "r2"}.get(owner)


def _numbers(table: pd.DataFrame, columns: list[str]) -> Array:
    try:
        return np.asarray(table[columns].to_numpy(float, na_value=np.nan))
    except (TypeError, ValueError):
        raise UserError(f"{listed(columns)} must hold numbers.") from None


def _params(table: pd.DataFrame) -> list[Params]:
    if "params" in table and all(isinstance(params, dict) for params in table["params"]):
        return list(table["params"])
    columns = table.filter(regex=f"^{PARAMETER}").rename(columns=lambda key: key[len(PARAMETER) :])
    return [
        {name: values.iloc[row] for name, values in columns.items() if pd.notna(values.iloc[row])}
        for row in range(len(table))
    ]


def _observed_space(params: list[Params]) -> dict[str, DeclaredDimension]:
    """Return the values that were tried of each parameter, as choices or as their range."""
    space: dict[str, DeclaredDimension] = {}
    for name in dict.fromkeys(name for trial in params for name in trial):
        values = distinct([trial[name] for trial in params if name in trial])
        are_numbers = all(type(value) in (int, float) for value in values)
        space[name] = _range_of(values) if are_numbers and len(values) > _MOST_CHOICES else values
    return space


def _range_of(values: list[Any]) -> DeclaredRange:
    low, high = min(values), max(values)
    key = "int" if all(type(value) is int for value in values) else "float"
    is_log = is_logarithmic(low, float(np.median(values)), high)
    return DeclaredRange.model_validate({key: [low, high], "log": is_log})


def _given_ranges(
    search: Any, observed: dict[str, DeclaredDimension]
) -> dict[str, DeclaredDimension]:
    """Return the bounds of the SciPy distributions that have them."""
    given = getattr(search, "param_distributions", None)
    ranges: dict[str, DeclaredDimension] = {}
    for name, distribution in given.items() if isinstance(given, dict) else ():
        if hasattr(distribution, "support") and name in observed:
            low, high = map(as_choice, distribution.support())
            if not isinstance(low, str) and not isinstance(high, str):  # Both are finite.
                key = "float" if hasattr(distribution, "pdf") else "int"
                is_log = is_logarithmic(low, float(distribution.median()), high)
                ranges[name] = DeclaredRange.model_validate({key: [low, high], "log": is_log})
    return ranges


def _is_full_grid(params: list[Params]) -> bool:
    """Return whether the trials are every combination of some values."""
    names = list(dict.fromkeys(name for trial in params for name in trial))
    columns = [[as_choice(trial.get(name)) for trial in params] for name in names]
    varied = [column for column in columns if len(distinct(column)) > 1]
    if len(varied) == 1:  # Random draws of one parameter are no grid, but sorted numbers are.
        (column,) = varied
        return any(type(value) not in (int, float) for value in column) or column in (
            sorted(column),
            sorted(column)[::-1],
        )
    combinations = math.prod(len(distinct(column)) for column in varied)
    return bool(varied) and len(set(zip(*varied, strict=True))) == combinations
