"""These shortcuts use XGBoost's and LightGBM's native APIs, and bin each fold only once."""

from typing import Any

import numpy as np

from tuneworth.models.estimators import granted_threads
from tuneworth.models.shortcuts.fold import ShortcutFold, ShortcutPredictions


def xgboost_model(
    fold: ShortcutFold, n_estimators: int = 100, **params: Any
) -> ShortcutPredictions:
    """Fit XGBoost to the fold's training rows, and predict its test rows."""
    import xgboost

    threads = granted_threads()
    if not fold.library_data:
        fold.library_data["bins"] = xgboost.QuantileDMatrix(fold.part.X, fold.y, nthread=threads)
    data = fold.library_data["bins"]
    params |= _objective(fold, "reg:squarederror", "binary:logistic", "multi:softprob")
    booster = xgboost.Booster(params | {"n_jobs": threads}, [data])
    for iteration in range(n_estimators):
        booster.update(data, iteration)
    return _to_predictions(booster.inplace_predict(fold.part.X_new), fold)


def lightgbm_model(
    fold: ShortcutFold, n_estimators: int = 100, class_weight: str | None = None, **params: Any
) -> ShortcutPredictions:
    """Fit LightGBM to the fold's training rows, and predict its test rows."""
    import lightgbm

    params |= _objective(fold, "regression", "binary", "multiclass")
    params |= {"num_threads": granted_threads(), "metric": "None"}
    # The bins depend on these parameters, since LightGBM bins a seeded sample of a long table and
    # drops the features that are too rare to fill a leaf.
    key = params["random_state"], params.get("min_child_samples"), class_weight
    if key not in fold.library_data:
        weights = fold.class_weights(class_weight)
        data = lightgbm.Dataset(fold.part.X, fold.y, weight=weights, params=params)
        fold.library_data = {key: data}
    booster = lightgbm.Booster(params, fold.library_data[key])
    for _ in range(n_estimators):
        # `update` returns True if no split is left. Only sampling other features can change that.
        if booster.update() and "colsample_bytree" not in params:
            break
    return _to_predictions(
        booster.predict(fold.part.X_new, num_threads=params["num_threads"]), fold
    )


def _objective(fold: ShortcutFold, regression: str, binary: str, multiclass: str) -> dict[str, Any]:
    if fold.classes > 2:
        return {"objective": multiclass, "num_class": fold.classes}
    return {"objective": binary if fold.classes else regression}


def _to_predictions(output: Any, fold: ShortcutFold) -> ShortcutPredictions:
    if fold.classes == 2:
        return ShortcutPredictions(output > 0.5, np.vstack([1 - output, output]).T)
    return (
        ShortcutPredictions(output.argmax(axis=1), output)
        if fold.classes
        else ShortcutPredictions(output)
    )
