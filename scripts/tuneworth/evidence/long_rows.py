"""This module gives the searches of the study `long` the names and columns of the other studies."""

import json
from collections.abc import Iterator
from statistics import fmean

from tuneworth.evidence.long_searches import LongSearch, ScoredConfiguration
from tuneworth.metrics.settings import improvement_pct
from tuneworth.store.files import Row

# Each algorithm has a classifier and a regressor. Other classes are named after their algorithm.
_CLASSES = {
    "Linear": ("LogisticRegression", "Ridge"),
    "SVM": ("SVC", "SVR"),
    "LightGBM": ("LGBMClassifier", "LGBMRegressor"),
    "XGBoost": ("XGBClassifier", "XGBRegressor"),
}
_METRICS = {
    "roc_auc_ovr": "roc_auc",
    "root_mean_squared_error": "rmse",
    "mean_absolute_error": "mae",
}
_SEARCHES = {"tpe": "bayesian"}


def score_row(search: LongSearch) -> Row:
    """Return a search as a row of replicates.csv, with its family and the name of its space."""
    key = _key(search)
    scored = [trial for trial in search.trials if trial.fold_scores]
    errors = [trial.error for trial in search.trials if not trial.fold_scores]
    choose = max if search.direction == "maximize" else min
    best = choose(scored, key=lambda trial: fmean(trial.fold_scores or []), default=None)
    seconds = sum(trial.cpu_seconds for trial in search.trials)
    row = key | {
        "selected_by": key["metric"],
        "n_train": search.table.rows,
        "n_test": search.test_rows,
        "trials": len(search.trials),
        "failed_trials": len(errors),
        "first_trial_error": f"error: {errors[0]}" if errors else None,
        "fits": len(search.trials) * search.folds + 1,
        "tuned_seconds": seconds,
        "tuned_plain_seconds": seconds,
        "default_seconds": search.default.cpu_seconds,
        "machine": search.machine,
        "space": search.space,
    }
    if best is None or best.test_score is None or search.default.test_score is None:
        cause = search.default.error or (best.error if best else errors[0])
        return row | {"status": f"error: {cause}"}
    return row | {
        "status": "ok",
        "default": search.default.test_score,
        "tuned": best.test_score,
        "improvement_pct": improvement_pct(
            search.default.test_score, best.test_score, key["metric"]
        ),
        "params": json.dumps(best.params),
        "default_validation": _validation_score(search.default),
        "tuned_validation": _validation_score(best),
        "baseline": search.dummy.test_score,
    }


def trial_rows(search: LongSearch) -> Iterator[Row]:
    """Yield a row of `load_trials` for each trial of a search."""
    key = _key(search)
    for number, trial in enumerate(search.trials):
        yield key | {
            "trial": number,
            "params": json.dumps(trial.params),
            "validation": _validation_score(trial),
            "test": trial.test_score,
        }


def _key(search: LongSearch) -> Row:
    """Return the columns that identify a search."""
    name = search.algorithm
    classifier, regressor = _CLASSES.get(name, (f"{name}Classifier", f"{name}Regressor"))
    return {
        "dataset": search.table.source,
        "algorithm": classifier if search.table.task == "classification" else regressor,
        "search": _SEARCHES.get(search.sampler, search.sampler),
        "replicate": 0,
        "metric": _METRICS.get(search.objective, search.objective),
        "task": search.table.task,
        "family": search.table.family,
    }


def _validation_score(configuration: ScoredConfiguration) -> float | None:
    return fmean(configuration.fold_scores) if configuration.fold_scores else None
