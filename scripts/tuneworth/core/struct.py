"""The base of all typed data that is saved, or passed between processes, as JSON."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

Task = Literal["classification", "regression"]
Params = dict[str, Any]  # an estimator's or a search's keyword arguments, which only it knows


class Struct(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        validate_by_name=True,
        serialize_by_alias=True,
        ser_json_inf_nan="constants",  # so that writing refuses a NaN, and does not store null
        defer_build=True,
    )

    def as_json(self) -> Any:
        """Only the fields that were given, so that a new optional field moves no fingerprint."""
        return self.model_dump(mode="json", exclude_unset=True)

    def given(self) -> dict[str, Any]:
        """The fields that were given, by name."""
        return {name: value for name, value in self if name in self.model_fields_set}

    def but(self, **changes: Any) -> Self:
        return type(self)(**self.given() | changes)
