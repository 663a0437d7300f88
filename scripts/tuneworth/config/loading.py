"""This module reads YAML configs and validates them, with errors that name the faulty key."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from tuneworth.core.errors import UserError
from tuneworth.core.extensions import WORKFLOW

DEFAULTS = WORKFLOW / "config.yaml"
LOCAL = Path("config.yaml")  # This file is read when the user names no other config.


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
