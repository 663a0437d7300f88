"""Apply a scikit-learn scorer to stored predictions, through an estimator that replays them."""

import copy
import inspect
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import d2_brier_score, d2_log_loss_score, get_scorer, roc_auc_score

from tuneworth.core.errors import UserError, describe
from tuneworth.core.extensions import import_object
from tuneworth.data.dataset import Array, Dataset
from tuneworth.data.raw.user_table import UserTable
from tuneworth.decisions.objective import Objective, is_import_path
from tuneworth.metrics.settings import Output
from tuneworth.models.portable import in_container

# A score function takes the rows' positions, the model's output and its predictions.
ScoreFunction = Callable[[Array, Array, Array], float]
_NEED_TWO_CLASSES = (roc_auc_score, d2_brier_score, d2_log_loss_score)


class _Replay(BaseEstimator):  # type: ignore[misc]
    """An estimator that returns stored predictions for the rows `X`, or for some of them."""

    def __init__(self, X: Any, predictions: Array) -> None:
        self.X, self.predictions = X, predictions

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def predict(self, X: Any) -> Any:
        return self.predictions[self._positions(X)]

    def _positions(self, X: Any) -> Any:
        if X is self.X:
            return slice(None)
        known = dict(zip(_row_hashes(self.X), range(len(self.predictions)), strict=True))
        try:
            return [known[row] for row in _row_hashes(X)]
        except KeyError:
            raise UserError("it asks for predictions on rows that it has changed") from None


def _row_hashes(X: Any) -> list[int]:
    frame = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X)
    return list(pd.util.hash_pandas_object(frame, index=False))


class _ReplayRegressor(RegressorMixin, _Replay):  # type: ignore[misc]
    pass


class _ReplayClassifier(ClassifierMixin, _Replay):  # type: ignore[misc]
    def __init__(self, X: Any, predictions: Array, classes: Array, probabilities: Array) -> None:
        super().__init__(X, predictions)
        self.classes = self.classes_ = classes
        self.probabilities, self.gave_probabilities = probabilities, False

    def predict_proba(self, X: Any) -> Any:
        self.gave_probabilities = True
        return self.probabilities[self._positions(X)]


class _ScorerOnPredictions:
    def __init__(self, name: str, dataset: Dataset, given: Any, features: UserTable | None) -> None:
        self.dataset, self.features = dataset, features
        if given is not None or is_import_path(name):
            self.scorer = import_object(name) if given is None else given
            self.labels = np.array(dataset.labels)
        else:  # A scorer such as `f1` takes the label 1 for the positive class.
            self.scorer = get_scorer(name)
            self.labels = np.arange(len(dataset.labels))[:: -1 if dataset.positive == 0 else 1]

    def __call__(self, rows: Array, output: Array, predictions: Array) -> float:
        try:
            return self.score(self.replay(rows, output, predictions), rows)
        except ValueError:  # The metric is undefined, as the logarithm of a negative value is.
            return np.nan

    def replay(self, rows: Array, output: Array, predictions: Array) -> _Replay:
        X = self._features_of(rows)
        if not len(self.labels):
            return _ReplayRegressor(X, predictions)
        order = self.labels.argsort()
        return _ReplayClassifier(X, self.labels[predictions], self.labels[order], output[:, order])

    def score(self, model: _Replay, rows: Array) -> float:
        scorer, truth = self.scorer, self.dataset.y[rows]
        if len(self.labels):
            if (present := len(np.unique(truth))) < len(self.labels):
                scorer = _told_of_all_classes(scorer, model.classes_, present)
            truth = self.labels[truth]
        y = pd.Series(truth, model.X.index) if isinstance(model.X, pd.DataFrame) else truth
        weights = self.dataset.weights_of(rows)
        options = {} if weights is None else {"sample_weight": weights}
        with warnings.catch_warnings(action="ignore"):
            return float(scorer(model, model.X, y, **options))

    def _features_of(self, rows: Array) -> Any:
        if hasattr(self.scorer, "_score_func"):  # A scorer from make_scorer never reads them.
            return None
        if self.features is None:
            return self.dataset.X[rows]
        return in_container(self.features.rows(self.dataset, rows), self.features.container)


def _told_of_all_classes(scorer: Any, classes: Array, present: int) -> Any:
    """Return a scorer for rows that lack a class, which knows whose each probability is.

    A metric on labels is left alone, since it would count an absent class as a failure.
    """
    metric = getattr(scorer, "_score_func", None)  # make_scorer keeps its arguments private.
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
        options["average"] = None  # This gives each class's AUC, and NaN for the absent ones.
    told = copy.copy(scorer)
    told._kwargs = options
    return lambda *rows, **weights: np.nanmean(told(*rows, **weights))


def load_scorer(
    name: str, dataset: Dataset, scorer: Any = None, features: UserTable | None = None
) -> tuple[Objective, ScoreFunction]:
    """Load the scorer with this name or import path, or else the given one, which `name` labels.

    It is tried on a constant prediction, which shows whether it works and what output it needs.
    """
    rows, classes = np.arange(dataset.training_rows), len(dataset.labels)
    truth = dataset.y[rows]
    constant = np.bincount(truth, minlength=classes) / len(truth) if classes else [truth.mean()]
    output = np.tile(constant, (len(truth), 1))
    try:
        loaded = _ScorerOnPredictions(name, dataset, scorer, features)
        model = loaded.replay(rows, output, output.argmax(axis=1) if classes else output[:, 0])
        loaded.score(model, rows)
    except Exception as error:
        raise UserError(
            f"decide.metric: {name} cannot score this table ({describe(error)}). It must be a "
            "scorer(estimator, X, y) that needs nothing of the estimator but `predict` or "
            "`predict_proba` on rows of X, and that takes `sample_weight` if the rows have "
            "weights. Wrap a function of (y_true, y_pred) in sklearn.metrics.make_scorer."
        ) from error
    needs: Output = "probabilities" if getattr(model, "gave_probabilities", False) else "labels"
    if "auc" in repr(loaded.scorer) or "average_precision" in repr(loaded.scorer):
        needs = "scores"
    objective = Objective(name=name, label=name.rpartition(".")[2], needs=needs)
    if "greater_is_better=False" in repr(loaded.scorer):  # The score is a negated error.
        objective = objective.but(gain="relative", best=0)
    return objective, loaded
