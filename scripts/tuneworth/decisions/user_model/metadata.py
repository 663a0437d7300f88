"""Pass sample weights and groups to the user's model, however deep inside it they are needed."""

from typing import Any, NamedTuple

from sklearn import config_context, get_config
from sklearn.metrics import get_scorer
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from tuneworth.core.errors import UserError
from tuneworth.models.composition import (
    direct_parameters,
    inner_predictors,
    nested_estimators,
    nested_predictors,
)
from tuneworth.models.weights import SAMPLE_WEIGHT, weight_parameters


class MetadataNames(NamedTuple):
    """The arguments of a model's `fit` that take the weights and the groups."""

    weights: list[str]
    groups: list[str]
    needs_routing: bool = False  # `fit` must run with scikit-learn's metadata routing enabled.


def prepare_for_metadata(model: Any, has_weights: bool) -> MetadataNames:
    """Return how this unfitted copy takes its metadata. It may be changed to request the weights.

    Plain arguments are used where they reach the estimators, and metadata routing elsewhere.
    """
    weighted = [part for part in nested_predictors(model) if _is_weighted_predictor(part)]
    names = weight_parameters(model) if has_weights else []
    if not get_config()["enable_metadata_routing"]:
        if not (has_weights and weighted) or (names and not _is_better_routed(model, weighted)):
            return MetadataNames(names, _group_parameters(model))
        _request_weights(model, weighted)
    needs_groups = any(map(_splits_by_group, nested_estimators(model)))
    weights = [SAMPLE_WEIGHT] if has_weights and weighted else []
    return MetadataNames(weights, ["groups"] if needs_groups else [], needs_routing=True)


def _is_weighted_predictor(part: Any) -> bool:
    return not inner_predictors(part) and bool(weight_parameters(part))


def _is_better_routed(model: Any, weighted: list[Any]) -> bool:
    """Return whether only routing would pass the weights to the scorer of a search within."""
    searches = (part for part in nested_predictors(model) if "refit" in direct_parameters(part))
    has_unweighted_scores = any(weight_parameters(search) != [SAMPLE_WEIGHT] for search in searches)
    return has_unweighted_scores and all(hasattr(part, "set_fit_request") for part in weighted)


def _request_weights(model: Any, weighted: list[Any]) -> None:
    """Make the predictors and the scorers request the weights, and the other steps decline them."""
    if lacking := [part for part in weighted if not hasattr(part, "set_fit_request")]:
        raise UserError(
            f"scikit-learn cannot pass the weights to the {type(lacking[0]).__name__} within your "
            "model. Give that estimator alone, or as the last step of a Pipeline."
        )
    predictors = list(map(id, nested_predictors(model)))
    with config_context(enable_metadata_routing=True):
        for part in nested_estimators(model):
            is_predictor = id(part) in predictors
            if hasattr(part, "set_fit_request") and has_fit_parameter(part, SAMPLE_WEIGHT):
                part.set_fit_request(sample_weight=is_predictor)
            if hasattr(part, "set_score_request") and not inner_predictors(part):
                part.set_score_request(sample_weight=is_predictor)
            if inner_predictors(part) and (scoring := direct_parameters(part).get("scoring")):
                scorer = get_scorer(scoring) if isinstance(scoring, str) else scoring
                if hasattr(scorer, "set_score_request"):
                    part.set_params(scoring=scorer.set_score_request(sample_weight=True))


def _splits_by_group(estimator: Any) -> bool:
    splitter = direct_parameters(estimator).get("cv")
    is_splitter = hasattr(splitter, "get_metadata_routing")
    return is_splitter and bool(get_routing_for_object(splitter).consumes("split", ["groups"]))


def _group_parameters(model: Any) -> list[str]:
    if isinstance(model, Pipeline):
        return [
            f"{step_name}__{name}"
            for step_name, step in model.steps
            for name in _group_parameters(step)
        ]
    if _splits_by_group(model):
        return ["groups"]
    return [name for inner in inner_predictors(model) for name in _group_parameters(inner)][:1]
