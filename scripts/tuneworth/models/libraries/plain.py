"""This module builds, checks and fits an estimator whose library needs nothing special."""

import inspect
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params
from tuneworth.data.dataset import Array
from tuneworth.models.encoding import native_encoder
from tuneworth.models.weights import weight_parameters

# scikit-learn ignores each of these parameters while the other one has one of the listed values.
_IGNORED_WHILE: dict[str, tuple[str, list[Any]]] = {
    "gamma": ("kernel", ["linear", "cosine", "precomputed"]),
    "degree": ("kernel", ["linear", "rbf", "sigmoid", "laplacian", "cosine", "precomputed"]),
    "coef0": ("kernel", ["linear", "rbf", "laplacian", "cosine", "precomputed"]),
    "C": ("penalty", [None]),
    "alpha": ("penalty", [None]),
    "l1_ratio": ("penalty", [None, "l1", "l2"]),
    "learning_rate_init": ("solver", ["lbfgs"]),
    "p": ("metric", ["euclidean", "manhattan", "chebyshev", "cosine", "hamming", "precomputed"]),
}
_SOLVERS_WITHOUT_L1 = ("lbfgs", "newton-cg", "newton-cholesky", "sag")


class TrainingRows(NamedTuple):
    X: Any  # This is a matrix or, for some models, a DataFrame.
    y: Array
    weights: Array | None

    def take(self, mask: Array) -> "TrainingRows":
        weights = None if self.weights is None else self.weights[mask]
        return TrainingRows(self.X[mask], self.y[mask], weights)

    def weights_as(self, names: Iterable[str]) -> Params:
        """Return the arguments of `fit` that pass the weights, if any, under these names."""
        return {} if self.weights is None else dict.fromkeys(names, self.weights)


class Library:
    """A subclass holds what is particular to one library. This base class suits scikit-learn.

    An instance fits rows in which the columns marked in `is_category` hold category codes.
    """

    paths: tuple[str, ...] = ()  # The import paths of the library's classes begin with these.
    rounds_parameter: str | None = None  # A booster's number of rounds has this name.
    threads_parameter: str | None = None  # Without this parameter it would use every core.
    monotone_parameter: str | None = None  # A booster's monotone constraints have this name.
    category_parameters: tuple[str, ...] = ()  # These tell it which columns are categorical.
    quiet: Params = {}  # These arguments keep it from printing, and from writing files.
    missing_code = np.nan  # This stands for a missing value among category codes.
    takes_labels = True  # It is false if classes must be numbered 0, 1, 2 and so on.

    def __init__(self, is_category: Iterable[bool] = ()) -> None:
        self.is_category = np.fromiter(is_category, bool)
        self.categories: list[int] = np.flatnonzero(self.is_category).tolist()

    @classmethod
    def seeding(cls, class_path: str, seed: int) -> Params:
        """Return the argument that seeds the class. A booster may take it through **kwargs."""
        return {"random_state": seed} if cls.rounds_parameter or _names_seed(class_path) else {}

    @classmethod
    def threading(cls, threads: int) -> Params:
        return {cls.threads_parameter: threads} if cls.threads_parameter else {}

    @staticmethod
    def synonyms() -> dict[str, list[str]]:
        """Return all names of each parameter that has several, by its main name."""
        return {}

    @classmethod
    def names_of(cls, parameter: str) -> list[str]:
        """Return every name under which the library takes this parameter."""
        return next((names for names in cls.synonyms().values() if parameter in names), [parameter])

    @classmethod
    def unless_given(cls, ours: Params, given: Collection[str]) -> Params:
        """Return those of our arguments that the user has not given under any of their names."""
        return {
            name: value for name, value in ours.items() if set(cls.names_of(name)).isdisjoint(given)
        }

    @classmethod
    def with_rounds(cls, arguments: Params, rounds: int, classes: int) -> Params:
        """Return the arguments for a booster that equals the first `rounds` of a longer fit."""
        names = cls.names_of(str(cls.rounds_parameter))
        others = {name: value for name, value in arguments.items() if name not in names}
        return others | {str(cls.rounds_parameter): max(rounds, 1)}

    @staticmethod
    def under_weights(arguments: Params) -> Params:
        """Return the arguments, changed where that is needed for sample weights to take effect."""
        return arguments

    @classmethod
    def reported_arguments(cls, arguments: Params) -> Params:
        """Return the arguments that shape the model, which someone who rebuilds it must know."""
        return {name: value for name, value in arguments.items() if name not in cls.quiet}

    @classmethod
    def native_encoder(cls, is_category: Array) -> Any:
        return native_encoder(is_category, cls.missing_code)

    def category_arguments(self) -> Params:
        """Return the constructor's arguments that name the categorical columns."""
        return {}

    def fit_arguments(self) -> Params:
        return {}

    def fit(self, model: Any, rows: TrainingRows, **options: Any) -> None:
        weights = {} if rows.weights is None else rows.weights_as(weight_parameters(model))
        model.fit(rows.X, rows.y, **self.fit_arguments(), **weights, **options)

    def fit_with_early_stopping(
        self, model: Any, rows: TrainingRows, validation: TrainingRows
    ) -> None:
        """Fit an estimator that takes validation rows as scikit-learn's boosters do."""
        names = ["sample_weight_val"] if has_fit_parameter(model, "sample_weight_val") else []
        self.fit(
            model, rows, X_val=validation.X, y_val=validation.y, **validation.weights_as(names)
        )

    @classmethod
    def needs_validation_rows(cls, settings: Params) -> bool:
        """Return whether these settings ask for early stopping on rows that the caller passes."""
        return False

    def fit_in_rounds(self, booster: Any, rows: TrainingRows) -> None:
        """Fit a booster so that `after_rounds` can be called on it."""
        self.fit(booster, rows)

    @classmethod
    def after_rounds(cls, booster: Any, method: str, X: Any, rounds: list[int]) -> list[Array]:
        """Return what a fitted booster's method would give after each of these many rounds."""
        return [getattr(booster, method)(X, **cls.only_rounds(count)) for count in rounds]

    @staticmethod
    def only_rounds(count: int) -> Params:
        """Return the arguments with which a booster predicts from its first rounds alone."""
        raise NotImplementedError

    @classmethod
    def parameter_names(cls, kind: Any) -> set[str] | None:
        """Return the parameters that the class takes, or None if it takes any name."""
        parameters = inspect.signature(kind).parameters
        is_open = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
        return None if is_open else set(parameters)

    @staticmethod
    def stated_defaults(model: Any) -> Params:
        return model.get_params() if hasattr(model, "get_params") else {}

    @classmethod
    def ignored_parameters(cls, settings: Params) -> dict[str, str]:
        """Return each parameter that has no effect under these settings, with the reason."""
        return {
            name: f"{other} is {settings[other]!r}"
            for name, (other, values) in _IGNORED_WHILE.items()
            if other in settings and isinstance(settings[other], str | None)
            if settings[other] in values
        }

    @classmethod
    def rejects(cls, settings: Params) -> bool:
        """Return whether the library is known to refuse this combination of settings."""
        is_forest = "max_leaf_nodes" in settings
        if is_forest and settings.get("bootstrap") is False and settings.get("max_samples"):
            return True
        penalty = settings.get("penalty")
        has_l1 = penalty in ("l1", "elasticnet") or (
            penalty == "deprecated" and bool(settings.get("l1_ratio"))
        )
        return has_l1 and settings.get("solver") in _SOLVERS_WITHOUT_L1

    @classmethod
    def check_heeded(cls, kind: Any, given: set[str], fixed: Params) -> None:
        """Raise ValueError for a parameter that the library would ignore without a word."""
        for names in cls.synonyms().values():
            if len(used := sorted(given.intersection(names))) > 1:
                raise ValueError(f"{used[0]} and {used[1]} are the same parameter. Keep one.")


@cache
def _names_seed(class_path: str) -> bool:
    return "random_state" in inspect.signature(import_object(class_path)).parameters
