"""Audit one finished search: its best score's bias, what more trials would add, and its gain."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.metrics import get_scorer_names

from tuneworth.audits.defaults import AuditData, compare_with_defaults
from tuneworth.audits.finished_search import FinishedSearch, as_choice
from tuneworth.audits.importances import parameter_importances
from tuneworth.audits.optuna_studies import from_study
from tuneworth.audits.records import AuditResult
from tuneworth.audits.sklearn_searches import from_cv_results, from_fitted_search
from tuneworth.core.errors import UserError
from tuneworth.search.bounds import values_at_bounds
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.forecast import forecast_gain
from tuneworth.stats.optimism import expected_score, selection_bias
from tuneworth.stats.settings import AnalysisSettings
from tuneworth.stats.stopping import HORIZON, default_min_gain, first_stop


def read_search(search: Any, scoring: Any = None) -> FinishedSearch:
    """Read an Optuna study, a fitted scikit-learn search, or its `cv_results_`."""
    search = getattr(search, "study_", search)  # OptunaSearchCV holds its study there.
    if hasattr(search, "get_trials") and hasattr(search, "directions"):
        return replace(from_study(search), scoring=scoring)
    if hasattr(search, "estimator") and hasattr(search, "cv") and hasattr(search, "refit"):
        return from_fitted_search(search, scoring)
    if hasattr(search, "keys"):
        return from_cv_results(search, scoring)
    raise UserError(
        f"a {type(search).__name__} is no search. Give an Optuna study, a fitted search such as "
        "RandomizedSearchCV, or its `cv_results_`."
    )


def run_audit(
    search: FinishedSearch,
    data: AuditData | None = None,
    min_gain: float | None = None,
    forecast_trials: int = HORIZON,
) -> AuditResult:
    """Return all that the search tells. Only with `data` is anything fitted."""
    metric = search.scoring if isinstance(search.scoring, str) else None
    if min_gain is None and metric and _is_bounded_score(metric):
        min_gain = AnalysisSettings().min_gain
    stop = None if search.is_exhausted or search.is_halving else first_stop(search.scores, min_gain)
    min_gain = default_min_gain(search.scores) if min_gain is None else min_gain
    best_params = {name: as_choice(value) for name, value in search.params[search.best].items()}
    folds = None if search.fold_scores is None else search.sign * search.fold_scores
    bias, seconds = selection_bias(search.scores, folds), search.seconds
    comparison = compare_with_defaults(search, data, bias, min_gain)._asdict() if data else {}
    return AuditResult(
        name=search.name,
        metric=metric,
        direction="maximize" if search.is_maximised else "minimize",
        trials=len(search.values),
        pruned=search.pruned,
        failed=search.failed,
        seconds=None if seconds is None else seconds.sum(),
        best_score=search.values[search.best],
        best_params=best_params,
        expected_score=_expected_score(search, folds, metric),
        has_fold_scores=folds is not None,
        min_gain=min_gain,
        forecast_trials=forecast_trials,
        forecast=forecast_of(search, forecast_trials),
        is_exhausted=search.is_exhausted,
        could_have_stopped_at=stop,
        best_score_at_stop=stop and search.sign * np.nanmax(search.scores[:stop]),
        seconds_saved=None if stop is None or seconds is None else seconds[stop:].sum(),
        importances=parameter_importances(search),
        at_bounds=values_at_bounds(search.space, best_params),
        **comparison,
    )


def forecast_of(search: FinishedSearch, trials: int) -> Estimate | None:
    """Return what so many more trials would gain on new rows, or None if the search cannot tell."""
    if search.is_halving:
        return None
    if search.is_exhausted:
        return Estimate(value=0, low=0, high=0)
    forecast = forecast_gain(search.scores, trials)
    return forecast and Estimate(**forecast._asdict())


def _is_bounded_score(metric: str) -> bool:
    """Return whether the name is that of a score up to 1, and not of an error in some unit."""
    return metric in get_scorer_names() and not metric.startswith(("neg_", "positive_likelihood"))


def _expected_score(search: FinishedSearch, folds: Any, metric: str | None) -> Estimate | None:
    if (expected := expected_score(search.scores, folds)) is None:
        return None
    value, (low, high) = expected.value, expected.ends
    if metric and _is_bounded_score(metric):
        high = min(high, 1)
    elif search.scores[search.best] <= 0 and (not search.is_maximised or metric):
        high = min(high, 0)  # An error cannot fall below 0.
    ends = sorted(search.sign * end for end in (low, high))
    return Estimate(value=search.sign * value, low=ends[0], high=ends[1])
