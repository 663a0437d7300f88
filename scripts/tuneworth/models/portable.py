"""The estimators of ours that a saved model holds.

A saved model carries this file's text, so that it predicts where tuneworth is not installed, and
in any version of Python. The file may therefore import only numpy, SciPy, scikit-learn and the
standard library.
"""

from importlib import import_module
from pathlib import Path
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.metaestimators import available_if

# When a saved model is loaded, the text is run with SOURCE already defined.
SOURCE: str = globals().get("SOURCE") or Path(__file__).read_text("utf-8")
# Our own steps expect arrays from each other, whatever the caller has set.
_OUR_CONFIG = {"transform_output": "default", "enable_metadata_routing": False}


def in_container(X: Any, container: str) -> Any:
    """Return the rows as the user gave them: a "frame", "array", "sparse" or "column"."""
    if container == "frame":
        return X
    if container == "column":
        return X.iloc[:, 0]
    return sparse.csr_matrix(X.to_numpy()) if container == "sparse" else X.to_numpy(copy=True)


class PortableEstimator(BaseEstimator):  # type: ignore[misc]
    """An estimator that is pickled with this file's text, and not with a reference to it."""

    def __reduce__(self) -> tuple[Any, ...]:
        name = type(self).__name__
        load = f"exec(SOURCE, globals()) or object.__new__({name})"
        return eval, (load, {"__name__": "portable", "SOURCE": SOURCE}), dict(vars(self))

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> Self:
        raise TypeError("This part of a saved model cannot be refitted alone. Fit the whole model.")


class UserModelAdapter(PortableEstimator):
    """A user's fitted model, which runs under the scikit-learn settings that it was fitted with.

    For classification, `positions` maps each label that the model was given to its column in our
    probabilities. `predict` then returns those positions, and not the labels.
    """

    def __init__(
        self,
        estimator: Any,
        sklearn_config: dict[str, Any],
        container: str,
        positions: dict[Any, int] | None = None,
        n_classes: int = 0,
        calibrator: Any = None,
    ) -> None:
        self.estimator, self.sklearn_config, self.container = estimator, sklearn_config, container
        self.positions, self.n_classes, self.calibrator = positions, n_classes, calibrator

    def transform(self, X: Any) -> Any:
        return self._call("transform", X)

    def predict(self, X: Any) -> Any:
        predictions = np.ravel(self._call("predict", X))
        return predictions if self.positions is None else self.positions_of(predictions)

    def predict_proba(self, X: Any) -> Any:
        """Return a column for every class, in our order, whatever the order of `classes_` is."""
        if self.calibrator is not None:
            values = self.calibrator.predict_proba(self.margins(X))
            columns = self.calibrator.classes_
        elif hasattr(self.estimator, "predict_proba"):
            values, columns = np.asarray(self._call("predict_proba", X)), self.class_positions()
        else:
            return np.eye(self.n_classes)[self.predict(X)]
        probabilities = np.zeros((len(values), self.n_classes))
        probabilities[:, columns] = values
        return probabilities

    def margins(self, X: Any) -> Any:
        margins = np.array(self._call("decision_function", X), float)
        return margins.reshape(len(margins), -1)

    def class_positions(self) -> Any:
        """Return our position of each class, in the order of the model's own columns."""
        return self.positions_of(getattr(self.estimator, "classes_", sorted(self.positions or {})))

    def positions_of(self, labels: Any) -> Any:
        known = self.positions or {}
        # CatBoost can return the label True as the text "True".
        known = {str(label): position for label, position in known.items()} | known
        return np.array([known[label] for label in np.asarray(labels).tolist()])

    def _call(self, method: str, X: Any) -> Any:
        with config_context(**self.sklearn_config):
            return getattr(self.estimator, method)(in_container(X, self.container))


class WeightedEnsemble(PortableEstimator):
    """The weighted mean of fitted models, and the rule that turns it into predictions.

    The members predict the positions of classes, and the ensemble predicts `labels`. Members that
    are marked in `uses_features` get the output of the transformer `features`, which runs once.
    """

    def __init__(
        self,
        members: list[Any],
        weights: list[float],
        labels: Any = None,
        features: Any = None,
        uses_features: list[bool] | None = None,
        threshold: tuple[int, float] | None = None,
        fixed_class: int | None = None,
        bounds: tuple[float, float] = (-np.inf, np.inf),
        adjustment: tuple[float, float, float] = (1.0, 0.0, -np.inf),
    ) -> None:
        self.members, self.weights, self.labels = members, weights, labels
        self.features, self.uses_features = features, uses_features
        self.threshold = threshold  # The positive class's position, and its least probability.
        self.fixed_class = (
            fixed_class  # A constant model always predicts the class at this position.
        )
        self.bounds = bounds  # A regression's mean is clipped to these, and then adjusted.
        self.adjustment = adjustment  # These are a factor, a shift and the least prediction.

    @property
    def classes_(self) -> Any:
        if self.labels is None:
            raise AttributeError("A regression model has no classes.")
        return self.labels

    def _has_probabilities(self) -> bool:
        return self.labels is not None and hasattr(self.members[0], "predict_proba")

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._mean("predict_proba", X)

    def predict(self, X: Any) -> Any:
        if self.labels is not None:
            return self.labels[self._predict_positions(X)]
        scale, shift, floor = self.adjustment
        return np.maximum(
            np.ravel(self._mean("predict", X)).clip(*self.bounds) * scale + shift, floor
        )

    def _predict_positions(self, X: Any) -> Any:
        if self.fixed_class is not None:
            return np.full(len(self.predict_proba(X)), self.fixed_class)
        if self.threshold is not None:
            positive, least = self.threshold
            return np.where(self.predict_proba(X)[:, positive] >= least, positive, 1 - positive)
        if len(self.members) > 1:
            return self.predict_proba(X).argmax(axis=1)
        return np.ravel(self._mean("predict", X)).astype(int)

    def _mean(self, method: str, X: Any) -> Any:
        uses_features = self.uses_features or [False] * len(self.members)
        features = X if self.features is None else self.features.transform(X)
        outputs = [
            np.asarray(getattr(member, method)(features if uses else X), float)
            for member, uses in zip(self.members, uses_features, strict=True)
        ]
        return np.average(outputs, axis=0, weights=self.weights)


class RefittableModel(PortableEstimator):
    """The last step of a saved model. It predicts anywhere, and `fit` refits it with tuneworth.

    `refit_function` is the import path of a function of `recipe`, the rows, the target and the
    weights, which returns a new `model_`. The hyperparameters stay as they are.
    """

    def __init__(self, task: str, refit_function: str, recipe: dict[str, Any]) -> None:
        self.task, self.refit_function, self.recipe = task, refit_function, recipe

    def __sklearn_clone__(self) -> Self:
        return type(self)(self.task, self.refit_function, self.recipe)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.estimator_type = "classifier" if self.task == "classification" else "regressor"
        tags.target_tags.required = True
        return tags

    def __repr__(self) -> str:
        return f"<{self.task} model saved by tuneworth>"

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        module, _, name = self.refit_function.rpartition(".")
        try:
            refit = getattr(import_module(module), name)
        except ImportError as error:
            raise ImportError(
                "Refitting this model needs tuneworth, although predicting does not. Install it, "
                "or use the script rebuild.py if one was saved with the model."
            ) from error
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        with config_context(**_OUR_CONFIG):
            self.model_ = refit(self.recipe, X, np.ravel(y), weights)
        return self

    @property
    def classes_(self) -> Any:
        return self.model_.classes_

    def _has_probabilities(self) -> bool:
        if hasattr(self, "model_"):
            return hasattr(self.model_, "predict_proba")
        return self.task == "classification"

    def _has_margins(self) -> bool:
        return hasattr(getattr(self, "model_", None), "decision_function")

    def predict(self, X: Any) -> Any:
        return self._call("predict", X)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        return self._call("predict_proba", X)

    @available_if(_has_margins)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Any:
        return self._call("decision_function", X)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the accuracy of a classifier or the R² of a regressor, as scikit-learn does."""
        from sklearn.metrics import accuracy_score, r2_score

        metric = accuracy_score if self.task == "classification" else r2_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    def _call(self, method: str, X: Any) -> Any:
        if not hasattr(self, "model_"):
            raise NotFittedError("This copy of a saved model is not fitted. Call `fit` first.")
        with config_context(**_OUR_CONFIG):
            return getattr(self.model_, method)(X)
