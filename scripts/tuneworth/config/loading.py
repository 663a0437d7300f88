"""This module reads YAML configs and validates them, with errors that name the faulty key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import WORKFLOW
from tuneworth.core.settings import Settings

SettingsT = TypeVar("SettingsT", bound=Settings)
DEFAULTS = WORKFLOW / "config.yaml"
LOCAL = Path("config.yaml")  # This file is read when the user names no other config.

_MESSAGES = {
    "value_error": "{error}",
    "missing": "this key is required.",
    "greater_than_equal": "{input!r} is less than the minimum of {ge}.",
    "greater_than": "{input!r} must be above {gt}.",
    "less_than_equal": "{input!r} is greater than the maximum of {le}.",
    "less_than": "{input!r} must be below {lt}.",
    "too_short": "{input!r} needs at least {min_length} value(s).",
    "too_long": "{input!r} has more than {max_length} values.",
    "finite_number": "{input!r} is not a finite number.",
    "float_type": "{input!r} is not of type 'number'.",
    "int_type": "{input!r} is not of type 'integer'.",
    "bool_type": "{input!r} is neither true nor false.",
    "model_type": "{input!r} is no mapping. Write `key: value` lines under it.",
}


def read_config(path: Path) -> dict[str, Any]:
    """Return the settings in a YAML file, without validating them."""
    try:
        settings = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"cannot read {path}: {' '.join(str(error).split())}") from error
    if not isinstance(settings, dict | None):
        raise UserError(f"{path} must hold settings, one `key: value` a line.")
    return settings or {}


def merge_layers(base: Mapping[str, Any], layer: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` overridden by `layer`. Mappings are merged, and lists are replaced."""
    merged = dict(base)
    for key, value in layer.items():
        if not isinstance(base.get(key), dict):
            merged[key] = value
        elif value is not None:  # A section whose lines are all commented out changes nothing.
            merged[key] = merge_layers(base[key], value) if isinstance(value, Mapping) else value
    return merged


def checked(settings_class: type[SettingsT], given: Mapping[str, Any]) -> SettingsT:
    """Validate settings against their class, and raise a UserError for the first fault."""
    try:
        return settings_class.model_validate(given)
    except ValidationError as error:
        raise UserError(_explain(error.errors()[0])) from None


def _explain(error: ErrorDetails) -> str:
    """Turn a pydantic error into a sentence that starts with the setting's dotted key."""
    # pydantic adds the tag of a union's branch, which we write in brackets, to the location.
    keys = [str(key) for key in error["loc"] if not str(key).startswith("[")]
    details = error.get("ctx", {})
    if error["type"] == "unknown_setting":
        return f"unknown setting {'.'.join([*keys, str(details['key'])])!r}. {details['hint']}"
    template = _MESSAGES.get(error["type"], "{input!r} is refused. {msg}.")
    cause = template.format(**details, input=error["input"], msg=error["msg"])
    return f"{'.'.join(keys)}: {cause}" if keys else cause
