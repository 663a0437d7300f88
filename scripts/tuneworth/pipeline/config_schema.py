"""This module generates the JSON schema of a config file, which `make schema` publishes.

The types and limits come from the pydantic settings. The defaults come from config.yaml, and so do
the descriptions, which are its comments.
"""

import json
import re
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from tuneworth.config.loading import DEFAULTS, read_config
from tuneworth.core.settings import as_cell, as_list, as_text
from tuneworth.data.settings import SPLIT_KEYS, DatasetOptions
from tuneworth.pipeline.config import Config

_NULL = {"type": "null"}
_SCALAR = {"type": ["string", "number", "boolean"]}
# pydantic leaves a limit under its own name if the type has a validator.
_LIMITS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
_SETTING_LINE = re.compile(r"(?P<indent> *)(?P<key>\w+):.*?(?: # (?P<comment>.*))?")


def config_schema() -> JsonSchemaValue:
    """Return the JSON schema of a user's config file, in which every default may be left out."""
    schema = TypeAdapter(Config).json_schema(schema_generator=_ConfigSchemaGenerator)
    definitions = schema.pop("$defs")
    comments = _comments_by_key(DEFAULTS.read_text("utf-8"))
    return {
        "$schema": GenerateJsonSchema.schema_dialect,
        "title": "tuneworth config",
        **_with_defaults(_inlined(schema, definitions), read_config(DEFAULTS), comments),
    }


class _ConfigSchemaGenerator(GenerateJsonSchema):
    """This generator describes the values that a file may hold, before they are converted."""

    def generate_inner(self, schema: Any) -> JsonSchemaValue:
        generated = super().generate_inner(schema)
        return {_LIMITS.get(key, key): value for key, value in generated.items()}

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        converted = super().function_before_schema(schema)
        convert = schema["function"]["function"]
        if convert is as_list:
            empty = [] if converted.get("minItems") else [_NULL]
            return {"anyOf": [converted, converted["items"] or _SCALAR, *empty]}
        if convert is as_text:
            return converted | {"type": ["string", "number"]}
        if convert is as_cell:
            return _SCALAR
        return converted

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        for key in ("title", "description"):  # A class's name and docstring are for developers.
            described.pop(key, None)
        if issubclass(schema["cls"], DatasetOptions):
            # The keys `group` and `time` are extra fields, and no other extra field is allowed.
            columns = {"anyOf": [_SCALAR, {"type": "array", "items": _SCALAR, "minItems": 1}]}
            described["properties"] |= dict.fromkeys(SPLIT_KEYS, columns)
            described["additionalProperties"] = False
        return described

    def field_is_present(self, field: Any) -> bool:
        """Leave out the fields that only Python can set, such as an estimator object."""
        return not field.get("serialization_exclude")

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def sort(self, value: JsonSchemaValue, parent_key: str | None = None) -> JsonSchemaValue:
        return value


def _inlined(schema: Any, definitions: JsonSchemaValue) -> Any:
    """Replace each reference by a copy of its definition, which can then get its own defaults."""
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    inlined = {key: _inlined(value, definitions) for key, value in schema.items()}
    if reference := inlined.pop("$ref", None):
        return _inlined(definitions[reference.rpartition("/")[2]], definitions) | inlined
    return inlined


def _with_defaults(
    schema: JsonSchemaValue, default: Any, comments: dict[str, str], dotted_key: str = ""
) -> JsonSchemaValue:
    """Return a setting's schema with its default and its description.

    A section instead passes them on to its settings, and requires none of them.
    """
    described = schema | ({"description": comments[dotted_key]} if dotted_key in comments else {})
    if not (isinstance(default, dict) and default):
        return described | {"default": default}
    if "anyOf" in schema:  # The defaults belong to the first of a section's forms.
        first, *others = schema["anyOf"]
        return described | {
            "anyOf": [_with_defaults(first, default, comments, dotted_key), *others]
        }
    described.pop("required", None)
    settings = {
        key: _with_defaults(
            schema["properties"][key], value, comments, f"{dotted_key}.{key}".lstrip(".")
        )
        for key, value in default.items()
    }
    # A section whose lines are all commented out is null.
    return described | {"type": ["object", "null"], "properties": schema["properties"] | settings}


def _comments_by_key(text: str) -> dict[str, str]:
    """Return the comment of each setting in config.yaml, by its dotted key.

    A comment either starts beside its key and continues on indented lines, or lies above a
    top-level key.
    """
    comments: dict[str, str] = {}
    keys: list[str] = []
    above: list[str] = []
    for line in text.splitlines():
        if setting := _SETTING_LINE.fullmatch(line):
            keys[len(setting["indent"]) // 2 :] = [setting["key"]]
            if comment := setting["comment"] or "\n".join(above):
                comments[".".join(keys)] = comment
        elif line.startswith(" "):
            key = ".".join(keys)
            comments[key] = f"{comments.get(key, '')} {line.lstrip(' #')}".lstrip()
        above = [*above, line.removeprefix("# ")] if line.startswith("#") else []
    return comments


if __name__ == "__main__":
    print(json.dumps(config_schema(), indent=2))
