"""Take the estimator and the space from a scikit-learn search that is given as the user's model."""

from typing import Any

from sklearn.base import clone

from tuneworth.decisions.user_model.given_space import declared_space
from tuneworth.models.composition import direct_parameters, unfitted_copy

_SPACE_PARAMETERS = ("param_grid", "param_distributions")


def is_search(model: Any) -> bool:
    parameters = direct_parameters(model)
    return "estimator" in parameters and any(name in parameters for name in _SPACE_PARAMETERS)


def fields_from_search(search: Any) -> dict[str, Any]:
    """Return the fields of a `UserModel` that follow from the search.

    A fitted search stands for its best parameters. An unfitted one is scored as a whole, in nested
    cross-validation. Several grids in a list make no single space, so ours is used for those.
    """
    estimator, parameters = unfitted_copy(search.estimator), direct_parameters(search)
    given = next(parameters[name] for name in _SPACE_PARAMETERS if name in parameters)
    grids = [given] if isinstance(given, dict) else list(given)
    space, choices = declared_space(grids[0] if len(grids) == 1 else {})
    fields = {"estimator": estimator, "search_space": space, "choices": choices}
    if not hasattr(search, "best_params_"):
        return fields | {"unfitted_search": unfitted_copy(search)}
    estimator.set_params(**clone(search.best_params_, safe=False))
    return fields | {"was_tuned": True}
