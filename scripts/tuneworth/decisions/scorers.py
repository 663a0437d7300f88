"""A scikit-learn scorer on stored outputs, which a stand-in estimator hands to it."""

import copy
import inspect
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import d2_brier_score, d2_log_loss_score, get_scorer, roc_auc_score

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Array, Dataset
from tuneworth.decisions.objective import Objective, is_import_path
from tuneworth.metrics.settings import Output

# Of the truth, the output, the predictions and the weights.
Score = Callable[[Array, Array, Array, Array | None], float]
_NEED_TWO_CLASSES = (roc_auc_score, d2_brier_score, d2_log_loss_score)


class _Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, predictions: Array) -> None:
        self.predictions = predictions

    def predict(self, X: None) -> Array:
        return self.predictions


class _Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    def __init__(self, classes: Array, chances: Array, predictions: Array) -> None:
        self.classes = self.classes_ = classes
        self.chances, self.predictions, self.gave_chances = chances, predictions, False

    def predict(self, X: None) -> Array:
        return self.predictions

    def predict_proba(self, X: None) -> Array:
        self.gave_chances = True
        return self.chances


class _Scorer:
    def __init__(self, name: str, dataset: Dataset, given: Any) -> None:
        if given is not None or is_import_path(name):
            self.scorer = import_object(name) if given is None else given
            self.labels = np.array(dataset.labels)
        else:  # such as `f1`, which takes 1 for the positive class
            self.scorer = get_scorer(name)
            self.labels = np.arange(len(dataset.labels))[:: -1 if dataset.positive == 0 else 1]

    def arguments(self, truth: Array, output: Array, predictions: Array) -> tuple[Any, None, Array]:
        """With no features, so that a scorer which needs them fails, and gives no wrong number."""
        if not len(self.labels):
            return _Regressor(predictions), None, truth
        order = self.labels.argsort()
        model = _Classifier(self.labels[order], output[:, order], self.labels[predictions])
        return model, None, self.labels[truth]

    def score(self, model: Any, X: None, truth: Array, weights: Array | None) -> float:
        scorer, present = self.scorer, len(np.unique(truth))
        if present < len(self.labels):
            scorer = _told_of_all_classes(scorer, model.classes_, present)
        with warnings.catch_warnings(action="ignore"):
            return float(scorer(model, X, truth, **_given(weights)))

    def __call__(
        self, truth: Array, output: Array, predictions: Array, weights: Array | None
    ) -> float:
        try:
            return self.score(*self.arguments(truth, output, predictions), weights)
        except ValueError:  # such as the logarithm of a negative prediction
            return np.nan


def _told_of_all_classes(scorer: Any, classes: Array, present: int) -> Any:
    """For rows that lack a class, where a metric cannot tell which probability is whose.

    A metric on labels needs no help, and would count a class that it was told of as a failure.
    """
    metric = getattr(scorer, "_score_func", None)  # make_scorer keeps its arguments private
    if (
        metric is None
        or scorer._response_method == "predict"
        or "labels" not in inspect.signature(metric).parameters
    ):
        return scorer
    if present < 2 and metric in _NEED_TWO_CLASSES:
        return lambda *_, **__: np.nan
    options = {"labels": classes} | scorer._kwargs
    if options.get("multi_class") == "ovr" and options.get("average", "macro") == "macro":
        options["average"] = None  # each class's AUC, of which the absent ones' are NaN
    told = copy.copy(scorer)
    told._kwargs = options
    return lambda *rows, **weights: np.nanmean(told(*rows, **weights))


def _given(weights: Array | None) -> dict[str, Array]:
    return {} if weights is None else {"sample_weight": weights}


def load_scorer(name: str, dataset: Dataset, scorer: Any = None) -> tuple[Objective, Score]:
    """The scorer of that name or import path, or else the given one, which `name` then labels.

    It is tried on a constant guess, which shows whether it works and what it needs.
    """
    truth, classes = dataset.y, len(dataset.labels)
    guess = np.bincount(truth, minlength=classes) / len(truth) if classes else [truth.mean()]
    output = np.tile(guess, (len(truth), 1))
    try:
        loaded = _Scorer(name, dataset, scorer)
        model, X, y = loaded.arguments(truth, output, output.argmax(1) if classes else output[:, 0])
        loaded.score(model, X, y, dataset.weights)
    except Exception as error:
        raise UserError(
            f"decide.metric: {name} cannot score this table ({describe(error)}). It must be a "
            "scorer, as sklearn.metrics.make_scorer gives, that needs only targets and predictions,"
            " and takes `sample_weight` if the rows have weights."
        ) from error
    needs: Output = "probabilities" if getattr(model, "gave_chances", False) else "labels"
    if "auc" in repr(loaded.scorer) or "average_precision" in repr(loaded.scorer):
        needs = "scores"
    objective = Objective(name=name, label=name.rpartition(".")[2], needs=needs)
    if "greater_is_better=False" in repr(loaded.scorer):  # a negated error
        objective = objective.but(gain="relative", best=0)
    return objective, loaded
