"""Read an Optuna study as a finished search."""

import math
import re
from typing import Any

import numpy as np

from tuneworth.audits.finished_search import FinishedSearch, distinct
from tuneworth.core.errors import UserError
from tuneworth.core.optuna_trials import finished_trials, is_maximised, value_of
from tuneworth.data.dataset import Array
from tuneworth.search.settings import DeclaredDimension, DeclaredRange

FOLD_SCORES = "fold_scores"  # A trial may hold its folds' scores in this user attribute.
_TERMINATOR_SCORES = "terminator:cv_scores"  # `report_cross_validation_scores` stores them here.
_SPLIT_SCORE = re.compile(r"split\d+_test_score")  # OptunaSearchCV sets these user attributes.

UNNAMED = "the study"  # This stands for the random name that Optuna gives a study without one.


def from_study(study: Any) -> FinishedSearch:
    trials = finished_trials(study)
    values = np.array(list(map(value_of, trials)), float)
    durations = [trial.duration for trial in trials]
    return FinishedSearch(
        name=UNNAMED if study.study_name.startswith("no-name-") else study.study_name,
        values=values,
        is_maximised=is_maximised(study),
        params=[trial.params for trial in trials],
        space=_space(trials),
        pruned=sum(trial.state.name == "PRUNED" for trial in trials),
        seconds=None
        if None in durations
        else np.array([span.total_seconds() for span in durations]),
        fold_scores=_fold_scores(trials, values),
        is_exhausted=_is_exhausted(trials),
    )


def _space(trials: list[Any]) -> dict[str, DeclaredDimension]:
    """Return each parameter's widest range, since a resumed study may have changed its ranges."""
    by_name: dict[str, list[Any]] = {}
    for trial in trials:
        for name, distribution in trial.distributions.items():
            by_name.setdefault(name, []).append(distribution)
    return {name: _dimension(distributions) for name, distributions in by_name.items()}


def _dimension(distributions: list[Any]) -> DeclaredDimension:
    first = distributions[0]
    if hasattr(first, "choices"):
        return distinct(list(first.choices))
    ends = [min(given.low for given in distributions), max(given.high for given in distributions)]
    key = "int" if type(first).__name__ == "IntDistribution" else "float"
    return DeclaredRange.model_validate({key: ends, "log": first.log})


def _is_exhausted(trials: list[Any]) -> bool:
    """Return whether the trials share one finite space, and have tried all of it."""
    if not trials or any(trial.distributions != trials[0].distributions for trial in trials):
        return False
    tried = {repr(sorted(trial.params.items())) for trial in trials}
    sizes = list(map(_size, trials[0].distributions.values()))
    return bool(sizes) and len(tried) >= math.prod(sizes)


def _size(distribution: Any) -> float:
    if hasattr(distribution, "choices"):
        return len(distribution.choices)
    step = distribution.step
    return round((distribution.high - distribution.low) / step) + 1 if step else math.inf


def _fold_scores(trials: list[Any], values: Array) -> Array | None:
    """Return the folds' scores, if every completed trial has the same number of them."""
    found = [
        _folds_of(trial) if np.isfinite(value) else None
        for trial, value in zip(trials, values, strict=True)
    ]
    counts = {len(scores) for scores in found if scores is not None}
    if len(counts) != 1 or (count := counts.pop()) < 2:
        return None
    matrix = np.array([[np.nan] * count if scores is None else scores for scores in found])
    for sign in (1, -1):  # A minimised objective is often the negated mean of a scorer.
        if np.allclose(sign * matrix.mean(axis=1), values, rtol=1e-3, atol=0, equal_nan=True):
            return np.asarray(sign * matrix)
    if any(FOLD_SCORES in trial.user_attrs for trial in trials):
        raise UserError(
            f"the trials' values are not the means of their {FOLD_SCORES!r}. Store each fold's "
            "value of the objective itself."
        )
    return None


def _folds_of(trial: Any) -> list[float]:
    attributes = trial.user_attrs
    by_split = [score for name, score in attributes.items() if _SPLIT_SCORE.fullmatch(name)]
    scores = attributes.get(FOLD_SCORES, trial.system_attrs.get(_TERMINATOR_SCORES, by_split))
    try:
        return list(map(float, scores))
    except (TypeError, ValueError):
        raise UserError(f"{FOLD_SCORES!r} of trial {trial.number} is no list of numbers.") from None
