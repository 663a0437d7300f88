"""Find parts of the user's model that stay fitted, and would be scored on rows they know."""

from collections.abc import Iterator
from typing import Any

from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

from tuneworth.core.errors import UserError
from tuneworth.models.composition import (
    direct_parameters,
    is_estimator,
    nested_estimators,
    nested_values,
)

REMEDY = (
    "Cross-validation would score it on rows that it may have been trained on. Give an unfitted "
    "estimator in its place, or wrap it in FrozenEstimator and give a test set of rows that it has "
    "never seen (`test=` or --test-path)."
)


def refuse_unless_refitted(estimator: Any, has_test_set: bool) -> bool:
    """Return whether a clone has a frozen part, which is refused unless a test set can score it."""
    for part in nested_estimators(estimator):
        if type(getattr(part, "func", None)).__name__ == "PortableReader":
            raise UserError(
                "a model that tuneworth saved cannot be the baseline, since it was selected on the "
                "rows of its table, and would score too well on them. Give your own model."
            )
        settings = direct_parameters(part)
        if str(settings.get("cv")) == "prefit" or settings.get("prefit") is True:
            raise UserError(
                f"your model's {type(part).__name__} expects estimators that are already fitted "
                f"(“prefit”). {REMEDY}"
            )
    frozen = next(_frozen_parts(estimator), None)
    if frozen is not None and not has_test_set:
        raise UserError(
            f"your model holds a fitted {type(frozen).__name__} that is never refitted. {REMEDY}"
        )
    return frozen is not None


def _frozen_parts(estimator: Any) -> Iterator[Any]:
    """Yield the parts that have learned from a target, and that cloning leaves fitted."""
    for value in nested_values(estimator):
        kept = None
        if isinstance(value, FrozenEstimator):
            kept = value.estimator
        elif is_estimator(owner := getattr(value, "__self__", None)):  # It is a bound method.
            kept = owner
        elif is_estimator(value) and _has_own_clone(value) and clone(value) is value:
            kept = value
        if kept is not None and any(map(_is_supervised, nested_estimators(kept))):
            yield kept


def _has_own_clone(estimator: Any) -> bool:
    usual = BaseEstimator.__sklearn_clone__
    return getattr(type(estimator), "__sklearn_clone__", usual) is not usual


def _is_supervised(estimator: Any) -> bool:
    if not isinstance(estimator, BaseEstimator):
        return hasattr(estimator, "predict")
    tags = get_tags(estimator)
    is_unknown_predictor = tags.estimator_type is None and hasattr(estimator, "predict")
    return bool(tags.target_tags.required or is_unknown_predictor)
