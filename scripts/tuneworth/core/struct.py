"""This module has the base class of all data that is saved or sent to a process as JSON."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

Task = Literal["classification", "regression"]
Params = dict[str, Any]  # These are the keyword arguments of an estimator or a search.


class Struct(BaseModel):
    """A struct is an immutable pydantic model that refuses unknown fields."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        validate_by_name=True,
        serialize_by_alias=True,
        ser_json_inf_nan="constants",  # Writing a NaN then fails, instead of storing null.
        defer_build=True,
    )

    def as_json(self) -> Any:
        """Return the explicitly set fields as JSON values.

        Defaults are left out, so that adding an optional field changes no fingerprint.
        """
        return self.model_dump(mode="json", exclude_unset=True)

    def given(self) -> dict[str, Any]:
        """Return the explicitly set fields by name, with their Python values."""
        return {name: value for name, value in self if name in self.model_fields_set}

    def but(self, **changes: Any) -> Self:
        """Return a validated copy in which these fields have new values."""
        return type(self)(**self.given() | changes)
