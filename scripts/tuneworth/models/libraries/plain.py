"""How an estimator is built, checked and fitted, where its library has no ways of its own."""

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
from tuneworth.models.weights import weight_parameter


class Rows(NamedTuple):
    X: Any  # a matrix or, for some models, a DataFrame
    y: Array
    weights: Array | None

    def take(self, chosen: Array) -> "Rows":
        return Rows(*(values if values is None else values[chosen] for values in self))  # type: ignore[arg-type]

    def weights_as(self, name: str | None) -> Params:
        return {} if self.weights is None or name is None else {name: self.weights}


class Library:
    """An instance fits rows of which the columns marked `is_category` hold level codes."""

    paths: tuple[str, ...] = ()  # with which the import paths of its classes begin
    rounds_parameter: str | None = None  # of a booster
    threads_parameter: str | None = None  # where it would otherwise take every core
    quiet: Params = {}  # arguments that keep it from printing, and from writing files
    missing_code = np.nan  # among level codes
    takes_labels = True  # and not only their positions

    def __init__(self, is_category: Iterable[bool] = ()) -> None:
        self.is_category = np.fromiter(is_category, bool)
        self.categories: list[int] = np.flatnonzero(self.is_category).tolist()

    @classmethod
    def seeding(cls, class_path: str, seed: int) -> Params:
        """A booster may take its seed through **kwargs."""
        return {"random_state": seed} if cls.rounds_parameter or _names_seed(class_path) else {}

    @classmethod
    def threading(cls, threads: int) -> Params:
        return {cls.threads_parameter: threads} if cls.threads_parameter else {}

    @classmethod
    def unless_given(cls, ours: Params, given: Collection[str]) -> Params:
        """Those of our arguments that the user has not given, under any of their names."""
        taken = set(given).union(
            *(names for names in cls.synonyms().values() if set(names) & set(given))
        )
        return {name: value for name, value in ours.items() if name not in taken}

    @classmethod
    def with_rounds(cls, arguments: Params, rounds: int, classes: int) -> Params:
        """Those under which a booster runs these rounds, as the first of a longer fit."""
        names = next((n for n in cls.synonyms().values() if cls.rounds_parameter in n), [])
        others = {name: value for name, value in arguments.items() if name not in names}
        return others | {str(cls.rounds_parameter): max(rounds, 1)}

    @staticmethod
    def under_weights(arguments: Params) -> Params:
        """Those under which it heeds the rows' weights."""
        return arguments

    @classmethod
    def telling(cls, arguments: Params) -> Params:
        """Those that shape the model, which someone who builds it again must know."""
        return {name: value for name, value in arguments.items() if name not in cls.quiet}

    @classmethod
    def native_encoder(cls, is_category: Array) -> Any:
        return native_encoder(is_category, cls.missing_code)

    def category_arguments(self) -> Params:
        """For the constructor."""
        return {}

    def fit_arguments(self) -> Params:
        return {}

    def fit(self, model: Any, rows: Rows, **options: Any) -> None:
        weights = {} if rows.weights is None else rows.weights_as(weight_parameter(model))
        model.fit(rows.X, rows.y, **self.fit_arguments(), **weights, **options)

    def fit_while_improving(self, model: Any, rows: Rows, watched: Rows) -> None:
        """For a class that stops early as scikit-learn's do."""
        name = "sample_weight_val" if has_fit_parameter(model, "sample_weight_val") else None
        self.fit(model, rows, X_val=watched.X, y_val=watched.y, **watched.weights_as(name))

    def fit_in_rounds(self, booster: Any, rows: Rows) -> None:
        """So that `after_rounds` can read it."""
        self.fit(booster, rows)

    @classmethod
    def after_rounds(cls, booster: Any, method: str, X: Any, rounds: list[int]) -> list[Array]:
        """What a fitted booster's method would give, had it stopped after each of these."""
        return [getattr(booster, method)(X, **cls.only_rounds(count)) for count in rounds]

    @staticmethod
    def only_rounds(count: int) -> Params:
        """The arguments under which a booster predicts from its first rounds alone."""
        raise NotImplementedError

    @staticmethod
    def synonyms() -> dict[str, list[str]]:
        """All the names of each parameter that has several, by its main name."""
        return {}

    @classmethod
    def parameter_names(cls, kind: Any) -> set[str] | None:
        """None if the class takes any name."""
        parameters = inspect.signature(kind).parameters
        is_open = any(one.kind is one.VAR_KEYWORD for one in parameters.values())
        return None if is_open else set(parameters)

    @staticmethod
    def stated_defaults(model: Any) -> Params:
        return model.get_params() if hasattr(model, "get_params") else {}

    @classmethod
    def check_heeded(cls, kind: Any, given: set[str], fixed: Params) -> None:
        """Raises ValueError for a parameter that the library would ignore in silence."""
        for names in cls.synonyms().values():
            if len(used := sorted(given.intersection(names))) > 1:
                raise ValueError(f"{used[0]} and {used[1]} are the same parameter. Keep one.")


@cache
def _names_seed(class_path: str) -> bool:
    return "random_state" in inspect.signature(import_object(class_path)).parameters
