"""Cross-validate a search's best parameters beside the estimator's own, on the user's data."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import check_scoring
from sklearn.model_selection import GroupKFold
from sklearn.utils import _safe_indexing

from tuneworth.audits.finished_search import FinishedSearch
from tuneworth.core.errors import UserError, describe, suggest
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array, Split
from tuneworth.data.user_folds import given_folds
from tuneworth.models.composition import unfitted_copy
from tuneworth.models.libraries import library_of
from tuneworth.stats.estimate import Estimate
from tuneworth.stats.intervals import WIDENING, jackknife_error, t_interval
from tuneworth.stats.settings import AnalysisSettings
from tuneworth.stats.verdict import Verdict, judge

_BLOCKS = 10  # Each fold's test rows are left out in this many blocks, one at a time.
_CONFIDENCE = AnalysisSettings().confidence


@dataclass(frozen=True, eq=False)
class AuditData:
    """The rows on which the search ran, with their folds and their metric."""

    estimator: Any
    X: Any
    y: Any
    splits: list[Split]
    groups: Array | None
    scoring: Any


class DefaultsComparison(NamedTuple):
    default_score: float  # This is in the objective's units, like the best score.
    gain: Estimate  # It is free of the best trial's optimistic bias.
    verdict: Verdict
    chance: float | None
    beats_constant: bool


class _Scores(NamedTuple):
    mean: float
    without_block: list[Array]  # For each fold, these are its scores with each block left out.


def audit_data(
    search: FinishedSearch, X: Any, y: Any, estimator: Any, cv: Any, groups: Any
) -> AuditData | None:
    """Return any given data. The estimator and the folds default to those of the search."""
    if X is None and y is None:
        if not (estimator is None and cv is None and groups is None):
            raise UserError("`estimator`, `cv` and `groups` need the data. Give X and y too.")
        return None
    if X is None or y is None:
        raise UserError("give both X and y, or neither.")
    if (estimator := search.estimator if estimator is None else estimator) is None:
        raise UserError(
            "this search does not hold its estimator. Give it with its default parameters, as "
            "`estimator=` or --estimator."
        )
    if not (hasattr(estimator, "fit") and hasattr(estimator, "get_params")):
        raise UserError(f"`estimator` must be a scikit-learn estimator, and not {estimator!r}.")
    if cv is None:
        cv = GroupKFold() if groups is not None and search.cv is None else search.cv
    folds = given_folds(cv, X, y, groups, is_classifier(estimator))
    groups = None if groups is None else np.asarray(groups)
    return AuditData(estimator, X, y, folds.splits, groups, search.scoring)


def compare_with_defaults(
    search: FinishedSearch, data: AuditData, optimism: float, min_gain: float
) -> DefaultsComparison:
    """Return the gain of the best trial, less the `optimism` that it has from being the best."""
    tuned_model = unfitted_copy(data.estimator)
    tuned_model.set_params(**_nested_names(search.params[search.best], tuned_model))
    constant = DummyClassifier() if is_classifier(data.estimator) else DummyRegressor()
    tuned = _cross_validate(tuned_model, data, "the best trial's parameters")
    _refuse_other_objective(search, tuned, data)
    default = _cross_validate(data.estimator, data, "its own parameters")
    gain = _gain(default, tuned, data, optimism)
    dummy = _cross_validate(constant, data, "a constant prediction")
    leads = _gain(dummy, default, data), _gain(dummy, tuned, data, optimism)
    beats_constant = any((lead.low or 0) > 0 for lead in leads)
    verdict, chance = judge(gain, min_gain, _CONFIDENCE, beats_constant)
    return DefaultsComparison(
        default_score=search.values[search.best] - search.sign * (tuned.mean - default.mean),
        gain=gain,
        verdict=verdict,
        chance=chance,
        beats_constant=beats_constant,
    )


def _nested_names(params: Params, estimator: Any) -> Params:
    """Return the parameters under the estimator's names, such as `svc__C` for a study's `C`."""
    known = set(estimator.get_params()) | (
        library_of(estimator).parameter_names(type(estimator)) or set()
    )
    nested = {}
    for name, value in params.items():
        matches = [name] if name in known else [key for key in known if key.endswith(f"__{name}")]
        if len(matches) != 1:
            hint = (
                f"It could be {' or '.join(sorted(matches))}."
                if matches
                else suggest(name, sorted(known))
            )
            raise UserError(
                f"the search's parameter {name!r} is not one parameter of `estimator`. {hint} To "
                "compare with the defaults, name the trials' parameters as `set_params` does."
            )
        nested[matches[0]] = value
    return nested


def _cross_validate(estimator: Any, data: AuditData, what: str) -> _Scores:
    scores, without_block = [], []
    try:
        scorer = check_scoring(data.estimator, data.scoring)
        for train, test in data.splits:
            with warnings.catch_warnings(action="ignore"):
                model = unfitted_copy(estimator).fit(*_rows(data, train))
                scores.append(scorer(model, *_rows(data, test)))
                without_block.append(_without_each_block(model, scorer, data, test))
    except Exception as error:
        raise UserError(
            f"`estimator` cannot be cross-validated on X and y with {what} ({describe(error)})."
        ) from error
    if not np.isfinite(scores).all():
        raise UserError(f"the metric is undefined on some folds, for `estimator` with {what}.")
    return _Scores(float(np.mean(scores)), without_block)


def _rows(data: AuditData, rows: Array) -> tuple[Any, Any]:
    return _safe_indexing(data.X, rows), _safe_indexing(data.y, rows)


def _without_each_block(model: Any, scorer: Any, data: AuditData, test: Array) -> Array:
    """Return the scores for a jackknife over the test rows, which keeps each group whole."""
    units = np.unique(test if data.groups is None else data.groups[test], return_inverse=True)[1]
    blocks = (units if units.max() else np.arange(len(test))) % _BLOCKS
    scores = []
    for block in np.unique(blocks):
        try:
            scores.append(scorer(model, *_rows(data, test[blocks != block])))
        except ValueError:  # The remaining rows may lack a rare class.
            scores.append(np.nan)
    return np.array(scores, float)


def _gain(before: _Scores, after: _Scores, data: AuditData, optimism: float = 0) -> Estimate:
    pairs = zip(before.without_block, after.without_block, strict=True)
    differences = [(new - old)[np.isfinite(new - old)] for old, new in pairs]
    variances = [jackknife_error(fold) ** 2 for fold in differences if len(fold) > 1]
    gain = after.mean - before.mean - optimism
    if not variances:
        return Estimate(value=gain)
    # Repeated folds test the same rows again, which does not make them count as more.
    tested = np.concatenate([test for _, test in data.splits])
    independent_folds = len(data.splits) * len(np.unique(tested)) / len(tested)
    error = WIDENING * math.sqrt(np.mean(variances) / independent_folds)
    # The subtracted bias is uncertain too. It is a mean over the folds of differences that are
    # never negative, and so its standard error is at most its own size.
    error = math.hypot(error, optimism)
    degrees = max(round(independent_folds * (np.mean(list(map(len, differences))) - 1)), 1)
    return t_interval(gain, error, degrees, _CONFIDENCE)


def _refuse_other_objective(search: FinishedSearch, tuned: _Scores, data: AuditData) -> None:
    """Raise an error unless the objective is the metric, its negation, or 1 minus it."""
    zeros = _Scores(0, [np.zeros_like(fold) for fold in tuned.without_block])
    tolerance = max(_gain(zeros, tuned, data).margin or 0, 0.02 * abs(tuned.mean))
    best = search.scores[search.best]
    if min(abs(best - tuned.mean), abs(best + 1 - tuned.mean)) > tolerance:
        raise UserError(
            f"the best trial's parameters score {tuned.mean:.4g} on X and y, but the search "
            f"reports {search.values[search.best]:.4g}. Give the same rows, `scoring`, `cv` and "
            "`groups` that the search used, and an estimator with the same fixed settings."
        )
