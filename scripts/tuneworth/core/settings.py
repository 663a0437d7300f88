"""This module has the base class of the config's sections, and the types of their values.

The types accept a value as people write it, such as a number in quotes or a single item in place of
a list.
"""

import json
import math
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Annotated, Any, TypeVar, get_args

from pydantic import (
    AfterValidator,
    AllowInfNan,
    BeforeValidator,
    Field,
    GetPydanticSchema,
    Strict,
    model_validator,
)
from pydantic_core import PydanticCustomError, core_schema

from tuneworth.core.errors import UserError, match_name, suggest
from tuneworth.core.seeds import canonical
from tuneworth.core.struct import Struct

Item = TypeVar("Item")
# YAML reads 1e-4 as text, and Snakemake's --config does so with every nested value.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_LITERALS = {"true": True, "false": False, "None": None, "null": None}


class Settings(Struct):
    """A section of the config refuses an unknown key, and suggests the closest known one."""

    @classmethod
    def known_keys(cls) -> list[str]:
        """Return the section's keys as a config spells them."""
        return [field.alias or name for name, field in cls.model_fields.items()]

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = cls.known_keys()
        for key in given if isinstance(given, dict) else ():
            if key not in known and key not in cls.model_fields:
                details = {"key": key, "hint": suggest(str(key), known)}
                raise PydanticCustomError("unknown_setting", "unknown key {key}", details)
        return given


def literal(value: Any) -> Any:
    """Convert each string that spells a number, a boolean or None to that value.

    Lists and mappings are converted recursively.
    """
    if isinstance(value, Mapping):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return _LITERALS.get(value, value) if isinstance(value, str) else value


def unquoted(value: Any) -> Any:
    """Convert a string as `literal` does, and a float without a fraction to an integer."""
    value = literal(value.strip()) if isinstance(value, str) else value
    return int(value) if type(value) is float and value.is_integer() else value


def as_text(value: Any) -> Any:
    """Convert a name back to a string, since YAML reads one like 2024 as a number or a date."""
    return value if isinstance(value, bool | list | dict | None) else str(value)


def as_cell(value: Any) -> Any:
    """Keep a finite number as it is, and convert any other scalar to a string."""
    if isinstance(value, list | dict | None):
        raise ValueError(f"{value!r} is neither text nor a number.")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number.")
    return value if isinstance(value, int | float) else str(value)


def as_list(value: Any) -> Any:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _require_json(value: Any) -> Any:
    """Refuse a parameter value that JSON would change, as it turns {0: 1} into {"0": 1}."""
    with suppress(TypeError, ValueError):
        if json.loads(canonical(value)) == value:
            return value
    raise ValueError(
        "a value must be text, a finite number, true, false, null, a list, or a mapping with text "
        "keys. For any other, write a subclass in a .py file."
    )


def _require_import_path(text: str) -> str:
    if "." not in text or not all(map(str.isidentifier, text.split("."))):
        raise ValueError("it must be an import path, like my_module.MyClass.")
    return text


def _case_insensitive_schema(choices: Any, handler: Any) -> core_schema.CoreSchema:
    """Return a pydantic schema that matches a Literal's values in any letter case."""

    def match(value: Any) -> str:
        try:
            return match_name(str(value), get_args(choices), "value")
        except UserError as error:
            raise ValueError(str(error)) from None

    return core_schema.no_info_before_validator_function(match, handler(choices))


# OneOf[Literal[...]] accepts the Literal's values in any letter case.
OneOf = Annotated[Item, GetPydanticSchema(_case_insensitive_schema)]
Listed = Annotated[list[Item], BeforeValidator(as_list)]  # A single value becomes a list.
NonEmpty = Annotated[list[Item], Field(min_length=1), BeforeValidator(as_list)]
Integer = Annotated[int, Strict(), BeforeValidator(unquoted)]
Number = Annotated[float, Strict(), AllowInfNan(False), BeforeValidator(unquoted)]
Flag = Annotated[bool, Strict(), BeforeValidator(unquoted)]
Count = Annotated[Integer, Field(ge=1)]
Seed = Annotated[Integer, Field(ge=0)]
Positive = Annotated[Number, Field(gt=0)]
Share = Annotated[Number, Field(gt=0, lt=1)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(as_text)]
# A Cell is a class label or a column name, and a Value is the value of a hyperparameter.
Cell = Annotated[Any, BeforeValidator(as_cell)]
Value = Annotated[Any, BeforeValidator(literal), AfterValidator(_require_json)]
ImportPath = Annotated[str, AfterValidator(_require_import_path)]
