"""From the parameter names of Table 1 (scikit-learn 1.1) to the same models in today's libraries.

Each function gets the call as the space spells it, and the target that it will be fitted to.
"""

from collections.abc import Callable

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.tuning.calls import Call


def _renamed(call: Call, old: str, new: str) -> Call:
    return call.without(old).given(**{new: call.kwargs[old]}) if old in call.kwargs else call


def bayesian_ridge(call: Call, y: Array) -> Call:
    return _renamed(call, "n_iter", "max_iter")


def decision_tree_regressor(call: Call, y: Array) -> Call:
    if call.kwargs.get("criterion") != "friedman_mse":
        return call
    # Both criteria choose the same splits, but Friedman's summed the decrease over the rows.
    decrease = call.kwargs.get("min_impurity_decrease", 0.0) / len(y)
    return call.given(criterion="squared_error", min_impurity_decrease=decrease)


def linear_regression(call: Call, y: Array) -> Call:
    model = call.without("normalize")
    if not (call.kwargs.get("normalize") and call.kwargs.get("fit_intercept", True)):
        return model
    scaler = Call("sklearn.preprocessing.StandardScaler", {"with_mean": False})
    return Call("sklearn.pipeline.make_pipeline", args=(scaler, model))


def logistic_regression(call: Call, y: Array) -> Call:
    penalty = call.kwargs.get("penalty", "elasticnet")
    if penalty not in ("l1", "l2", "elasticnet"):
        raise ValueError(
            f"penalty is l1, l2 or elasticnet, not {penalty!r}. For none, use a large C"
        )
    call = call.without("penalty")
    if penalty != "elasticnet":
        call = call.given(l1_ratio=int(penalty == "l1"))
    if call.kwargs.get("solver") == "liblinear" and len(np.unique(y)) > 2:
        return Call("sklearn.multiclass.OneVsRestClassifier", args=(call,))
    return call


def passive_aggressive(call: Call, y: Array) -> Call:
    return call.without("C").given(eta0=call.kwargs.get("C", call.kwargs.get("eta0", 1.0)))


def random_forest(call: Call, y: Array) -> Call:
    if call.kwargs.get("max_features") != "auto":
        return call
    return call.given(max_features="sqrt" if call.path.endswith("Classifier") else 1.0)


def xgboost_classifier(call: Call, y: Array) -> Call:
    """XGBoost has no `class_weight`. Its equivalent exists for two classes only."""
    model = call.without("class_weight")
    if call.kwargs.get("class_weight") != "balanced":
        return model
    counts = np.unique(y, return_counts=True)[1].tolist()
    return model.given(scale_pos_weight=counts[0] / counts[1]) if len(counts) == 2 else model


TRANSLATIONS: dict[str, Callable[[Call, Array], Call]] = {
    translate.__name__: translate
    for translate in (
        bayesian_ridge,
        decision_tree_regressor,
        linear_regression,
        logistic_regression,
        passive_aggressive,
        random_forest,
        xgboost_classifier,
    )
}
