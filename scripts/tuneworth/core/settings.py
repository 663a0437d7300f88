"""The base of every section of the config, and the types of its values, as people type them."""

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
_WORDS = {"true": True, "false": False, "None": None, "null": None}


class Settings(Struct):
    @classmethod
    def known_keys(cls) -> list[str]:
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
    """Text that spells a number, a truth value or None, as that value, at any depth."""
    if isinstance(value, Mapping):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return _WORDS.get(value, value) if isinstance(value, str) else value


def unquoted(value: Any) -> Any:
    value = literal(value.strip()) if isinstance(value, str) else value
    return int(value) if type(value) is float and value.is_integer() else value


def _as_text(value: Any) -> Any:
    """YAML reads a name such as 2024 or 2024-01-31 as a number or a date."""
    return value if isinstance(value, bool | list | dict | None) else str(value)


def _as_cell(value: Any) -> Any:
    if isinstance(value, list | dict | None):
        raise ValueError(f"{value!r} is neither text nor a number.")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{value} is not a finite number.")
    return value if isinstance(value, int | float) else str(value)


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [] if value is None else [value]


def _storable(value: Any) -> Any:
    """Parameters travel as JSON, which would turn {0: 1} into {"0": 1} in silence."""
    with suppress(TypeError, ValueError):
        if json.loads(canonical(value)) == value:
            return value
    raise ValueError(
        "a value must be text, a finite number, true, false, null, a list, or a mapping with text "
        "keys. For any other, write a subclass in a .py file."
    )


def _import_path(text: str) -> str:
    if "." not in text or not all(map(str.isidentifier, text.split("."))):
        raise ValueError("it must be an import path, like my_module.MyClass.")
    return text


def _in_any_case(choices: Any, handler: Any) -> core_schema.CoreSchema:
    def match(value: Any) -> str:
        try:
            return match_name(str(value), get_args(choices), "value")
        except UserError as error:
            raise ValueError(str(error)) from None

    return core_schema.no_info_before_validator_function(match, handler(choices))


OneOf = Annotated[Item, GetPydanticSchema(_in_any_case)]  # of a Literal's values
Listed = Annotated[list[Item], BeforeValidator(_as_list)]  # a lone value is a list of one
NonEmpty = Annotated[list[Item], Field(min_length=1), BeforeValidator(_as_list)]
Integer = Annotated[int, Strict(), BeforeValidator(unquoted)]
Number = Annotated[float, Strict(), AllowInfNan(False), BeforeValidator(unquoted)]
Flag = Annotated[bool, Strict(), BeforeValidator(unquoted)]
Count = Annotated[Integer, Field(ge=1)]
Positive = Annotated[Number, Field(gt=0)]
Share = Annotated[Number, Field(gt=0, lt=1)]
Text = Annotated[str, Field(min_length=1), BeforeValidator(_as_text)]
Cell = Annotated[Any, BeforeValidator(_as_cell)]  # a label or a column's name, as YAML read it
Value = Annotated[Any, BeforeValidator(literal), AfterValidator(_storable)]  # of a parameter
ImportPath = Annotated[str, AfterValidator(_import_path)]
