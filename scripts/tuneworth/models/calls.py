"""This module holds a constructor call as data, so that the reported model is the fitted one."""

from dataclasses import dataclass, field, replace
from typing import Any

from tuneworth.core.extensions import import_object
from tuneworth.core.struct import Params


@dataclass(frozen=True)
class EstimatorCall:
    """This is a call that builds an estimator. Its positional arguments are such calls too."""

    path: str  # This is the import path of a class or a function.
    kwargs: Params = field(default_factory=dict)
    args: tuple["EstimatorCall", ...] = ()

    def build(self) -> Any:
        """Import the class or function, and return the unfitted estimator."""
        return import_object(self.path)(*(arg.build() for arg in self.args), **self.kwargs)

    def expression(self) -> str:
        """Return Python code that builds the same estimator, once its module is imported."""
        arguments = [arg.expression() for arg in self.args]
        arguments += [f"{name}={value!r}" for name, value in sorted(self.kwargs.items())]
        return f"{self.path}({', '.join(arguments)})"

    def without(self, *names: str) -> "EstimatorCall":
        """Return the same call without these keyword arguments."""
        kept = {name: value for name, value in self.kwargs.items() if name not in names}
        return replace(self, kwargs=kept)

    def given(self, **kwargs: Any) -> "EstimatorCall":
        """Return the same call with these keyword arguments added or replaced."""
        return replace(self, kwargs=self.kwargs | kwargs)
