"""A config as people type it, brought to one spelling and checked against a JSON Schema."""

import math
import re
from collections.abc import Mapping
from typing import Any

import jsonschema

from tuneworth.core.errors import UserError, match_name, suggest

Schema = dict[str, Any]
# YAML reads 1e-4 as text, and Snakemake's --config does so with every nested value.
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")
_WORDS = {"true": True, "false": False, "None": None, "null": None}


def validated(value: Any, schema: Schema) -> Any:
    value = _tidy(value, schema, "")
    errors = jsonschema.Draft202012Validator(schema).iter_errors(value)
    if error := jsonschema.exceptions.best_match(errors):
        raise UserError(f"{'.'.join(map(str, error.absolute_path))}: {error.message}.")
    return value


def literal(value: Any) -> Any:
    """Text that spells a number, a truth value or None, as that value, at any depth."""
    if isinstance(value, Mapping):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdigit() else float(value)
    return _WORDS.get(value, value) if isinstance(value, str) else value


def _tidy(value: Any, schema: Schema, where: str) -> Any:
    if "anyOf" in schema:
        return _tidy_any(value, schema["anyOf"], where)
    types = _types(schema)
    if "object" in types and isinstance(value, Mapping):
        return _tidy_mapping(value, schema, where)
    if "array" in types and (isinstance(value, list) or len(types) == 1):
        items = value if isinstance(value, list) else [] if value is None else [value]
        return [_tidy(item, schema.get("items", {}), where) for item in items]
    return _tidy_scalar(value, schema, where)


def _tidy_any(value: Any, branches: list[Schema], where: str) -> Any:
    if isinstance(value, Mapping):
        branches = [branch for branch in branches if "object" in _types(branch)] or branches
    refusal = None
    for branch in branches:
        try:
            tidied = _tidy(value, branch, where)
        except UserError as error:
            refusal = error
            continue
        if len(branches) == 1 or jsonschema.Draft202012Validator(branch).is_valid(tidied):
            return tidied
    if refusal:
        raise refusal
    return value


def _tidy_mapping(mapping: Mapping[Any, Any], schema: Schema, where: str) -> dict[str, Any]:
    known, others = schema.get("properties", {}), schema.get("additionalProperties", {})
    tidied = {}
    for key, value in mapping.items():
        name, path = str(key), f"{where}.{key}".lstrip(".")
        if name not in known and others is False:
            raise UserError(f"unknown setting {path!r}. {suggest(name, known)}")
        tidied[name] = _tidy(value, known.get(name, others), path)
    return tidied


def _tidy_scalar(value: Any, schema: Schema, where: str) -> Any:
    types = _types(schema)
    if "enum" in schema and isinstance(value, str):
        return match_name(value, map(str, schema["enum"]), f"{where} value")
    if types == {"string"} and type(value) in (int, float):  # a column called 2024
        return str(value)
    if types and "string" not in types and isinstance(value, str):
        value = literal(value.strip())
    if isinstance(value, float) and not math.isfinite(value):
        raise UserError(f"{where}: {value} is not a finite number.")
    if not isinstance(value, str | int | float | list | Mapping | None):
        return str(value)  # YAML reads 2024-01-31 as a date
    if type(value) is float and "integer" in types and value.is_integer():
        return int(value)
    return float(value) if type(value) is int and types == {"number"} else value


def _types(schema: Schema) -> set[str]:
    types = schema.get("type", [])
    return {types} if isinstance(types, str) else set(types)
