"""Shortcuts compute an estimator's exact predictions faster than its public API does.

A shortcut runs the library's own compiled code in the library's own order, without the Python
around it. tests/tuning/train/test_fast.py checks that each equals the public estimator bit for bit.
Run it before you add a version or a parameter here.
"""

from collections.abc import Callable
from dataclasses import dataclass

from tuneworth.models.calls import EstimatorCall
from tuneworth.models.shortcuts import adaboost, boosters, gradient_boosting, trees
from tuneworth.models.shortcuts.fold import ShortcutPredictions
from tuneworth.store.libraries import installed_version

VERIFIED_VERSIONS = {"scikit-learn": {"1.9.1"}, "xgboost": {"3.2.0"}, "lightgbm": {"4.7.0"}}


@dataclass(frozen=True)
class Shortcut:
    """A shortcut is a `predict` function, with the parameters for which it is exact."""

    name: str
    library: str
    predict: Callable[..., ShortcutPredictions]  # It takes a Fold and the estimator's parameters.
    parameters: tuple[str, ...]


_SIZE_AND_RATE = ("n_estimators", "learning_rate")
_TREE = Shortcut(
    "tree_builder", "scikit-learn", trees.decision_tree,
    ("criterion", "max_depth", "min_impurity_decrease"),
)  # fmt: skip
_FOREST = Shortcut(
    "tree_builder", "scikit-learn", trees.random_forest,
    ("n_estimators", "min_weight_fraction_leaf", "max_features", "min_samples_leaf",
     "class_weight"),
)  # fmt: skip
_ADABOOST = Shortcut("tree_builder", "scikit-learn", adaboost.adaboost, _SIZE_AND_RATE)
_GRADIENT_BOOSTING = Shortcut(
    "tree_builder", "scikit-learn", gradient_boosting.gradient_boosting,
    (*_SIZE_AND_RATE, "subsample"),
)  # fmt: skip
_XGBOOST = Shortcut(
    "native_api", "xgboost", boosters.xgboost_model,
    (*_SIZE_AND_RATE, "gamma", "max_depth", "min_child_weight", "subsample", "colsample_bytree",
     "scale_pos_weight"),
)  # fmt: skip
_LIGHTGBM = Shortcut(
    "native_api", "lightgbm", boosters.lightgbm_model,
    (*_SIZE_AND_RATE, "bagging_fraction", "lambda_l1", "lambda_l2", "num_leaves",
     "min_child_samples", "colsample_bytree", "reg_lambda", "class_weight",
     "verbose", "force_col_wise"),
)  # fmt: skip

SHORTCUTS = {
    f"{stem}{kind}": shortcut
    for stem, shortcut in {
        "sklearn.tree.DecisionTree": _TREE,
        "sklearn.ensemble.RandomForest": _FOREST,
        "sklearn.ensemble.AdaBoost": _ADABOOST,
        "sklearn.ensemble.GradientBoosting": _GRADIENT_BOOSTING,
        "xgboost.XGB": _XGBOOST,
        "lightgbm.LGBM": _LIGHTGBM,
    }.items()
    for kind in ("Classifier", "Regressor")
}


def is_verified(library: str) -> bool:
    """Return whether the shortcuts were tested against the installed version of a library."""
    return installed_version(library) in VERIFIED_VERSIONS[library]


def find_shortcut(call: EstimatorCall) -> Shortcut | None:
    """Return the shortcut that is exact for this call and the installed library, if any."""
    shortcut = SHORTCUTS.get(call.path)
    if shortcut is None or not is_verified(shortcut.library):
        return None
    is_seeded = isinstance(call.kwargs.get("random_state"), int)
    supports_parameters = call.kwargs.keys() <= {"random_state", *shortcut.parameters}
    return shortcut if is_seeded and supports_parameters else None
