"""Find the estimator that does the predicting in the user's pipeline or wrapper."""

from typing import Any, NamedTuple

from sklearn.compose import TransformedTargetRegressor

from tuneworth.core.struct import Params
from tuneworth.models.composition import direct_parameters, is_estimator
from tuneworth.models.libraries import library_of
from tuneworth.models.libraries.plain import Library

# These classes only wrap another estimator, which they hold in the parameter named here.
_WRAPPERS = {
    "TransformedTargetRegressor": "regressor",
    "CalibratedClassifierCV": "estimator",
    "FixedThresholdClassifier": "estimator",
    "TunedThresholdClassifierCV": "estimator",
    "OneVsRestClassifier": "estimator",
}


class LastStep(NamedTuple):
    estimator: Any
    prefix: str = ""  # The nested names of its parameters begin with this.
    has_transformed_inputs: bool = False
    has_transformed_target: bool = False

    @classmethod
    def of(cls, model: Any) -> "LastStep":
        if hasattr(model, "steps"):
            name, inner = model.steps[-1]
        elif name := _WRAPPERS.get(type(model).__name__):
            inner = getattr(model, name)
        else:
            return cls(model)
        if not is_estimator(inner):  # A wrapper may leave its estimator to a default.
            return cls(model)
        last = cls.of(inner)
        return cls(
            last.estimator,
            f"{name}__{last.prefix}",
            last.has_transformed_inputs or len(getattr(model, "steps", ())) > 1,
            last.has_transformed_target or isinstance(model, TransformedTargetRegressor),
        )

    @property
    def library(self) -> type[Library]:
        return library_of(self.estimator)

    @property
    def settings(self) -> Params:
        return direct_parameters(self.estimator)

    @property
    def parameters(self) -> set[str]:
        """The nested names of its parameters. A booster takes more than `get_params` lists."""
        known = self.library.parameter_names(type(self.estimator)) or set()
        return {self.prefix + name for name in known | self.settings.keys()}

    def nested(self, name: str) -> str:
        """Return a parameter's nested name, in the user's spelling if they use an alias of it."""
        aliases = (set(self.library.names_of(name)) & self.settings.keys()) - {name}
        return self.prefix + min(aliases, default=name)
