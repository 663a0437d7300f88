"""A constructor call as data, so that what is fitted and what is reported cannot differ."""

from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Any

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params


@dataclass(frozen=True)
class Call:
    path: str  # of a class or function, with its module
    kwargs: Params = field(default_factory=dict)
    args: tuple["Call", ...] = ()
    estimator: Any = None  # the user's object, of which a copy is made. `path` is then its label

    def build(self) -> Any:
        if self.estimator is not None:
            copy = unfitted_copy(self.estimator)
            return copy.set_params(**self.kwargs) if self.kwargs else copy
        return import_object(self.path)(*(arg.build() for arg in self.args), **self.kwargs)

    def expression(self) -> str:
        """Python that builds the same estimator, once its top-level package is imported."""
        arguments = [arg.expression() for arg in self.args]
        arguments += [f"{name}={value!r}" for name, value in sorted(self.kwargs.items())]
        return f"{self.path}({', '.join(arguments)})"

    def without(self, *names: str) -> "Call":
        kept = {name: value for name, value in self.kwargs.items() if name not in names}
        return replace(self, kwargs=kept)

    def given(self, **kwargs: Any) -> "Call":
        return replace(self, kwargs=self.kwargs | kwargs)


def unfitted_copy(estimator: Any) -> Any:
    try:
        return import_object("sklearn.base.clone")(estimator)
    except RuntimeError:  # its constructor copies a parameter, as CatBoost's does `cat_features`
        return type(estimator)(**deepcopy(estimator.get_params(deep=False)))
