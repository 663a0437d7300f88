"""XGBoost and LightGBM through their own APIs, with each fold binned once for all trials."""

from typing import Any

from tuneworth.data.dataset import Array
from tuneworth.models.estimators import granted_threads
from tuneworth.models.shortcuts.fold import Fold


def xgboost_model(fold: Fold, n_estimators: int = 100, **params: Any) -> Array:
    import xgboost

    threads = granted_threads()
    if not fold.library_data:
        fold.library_data["bins"] = xgboost.QuantileDMatrix(fold.part.X, fold.y, nthread=threads)
    data = fold.library_data["bins"]
    params |= _objective(fold, "reg:squarederror", "binary:logistic", "multi:softprob")
    booster = xgboost.Booster(params | {"n_jobs": threads}, [data])
    for iteration in range(n_estimators):
        booster.update(data, iteration)
    return _decide(booster.inplace_predict(fold.part.X_new), fold)


def lightgbm_model(fold: Fold, n_estimators: int = 100, **params: Any) -> Array:
    import lightgbm

    params |= _objective(fold, "regression", "binary", "multiclass")
    params |= {"num_threads": granted_threads(), "metric": "None"}
    # A long table is binned on a seeded sample, so the bins belong to their seed.
    if (seed := params["random_state"]) not in fold.library_data:
        fold.library_data = {seed: lightgbm.Dataset(fold.part.X, fold.y, params=params)}
    booster = lightgbm.Booster(params, fold.library_data[seed])
    for _ in range(n_estimators):
        if booster.update():  # no split is left, and without sampling none will turn up
            break
    return _decide(booster.predict(fold.part.X_new, num_threads=params["num_threads"]), fold)


def _objective(fold: Fold, regression: str, binary: str, multiclass: str) -> dict[str, Any]:
    if fold.classes > 2:
        return {"objective": multiclass, "num_class": fold.classes}
    return {"objective": binary if fold.classes else regression}


def _decide(output: Any, fold: Fold) -> Array:
    if fold.classes > 2:
        output = output.argmax(axis=1)
    return output > 0.5 if fold.classes == 2 else output  # type: ignore[no-any-return]
