"""The user's settings, laid over the defaults and checked before any job starts."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from tuneworth import catalog
from tuneworth.core.errors import UserError, match_name
from tuneworth.plan.software import WORKFLOW
from tuneworth.plan.validation import Schema, validated

Config = dict[str, Any]
DEFAULTS = WORKFLOW / "config.yaml"
# Read from the working directory when no other file is named.
LOCAL = Path("config.yaml")


def load_config(*layers: Mapping[str, Any]) -> Config:
    """The defaults, then each layer in turn. Mappings merge; a list replaces a list."""
    merged = read_config(DEFAULTS)
    for layer in layers:
        merged = _merge(merged, layer)
    config: Config = validated(merged, load_schema())
    for task, names in config["tuning"]["metrics"].items():
        valid = [
            name for name, entry in catalog.entries("metrics").items() if entry["task"] == task
        ]
        matched = [match_name(name, valid, f"{task} metric") for name in names]
        config["tuning"]["metrics"][task] = list(dict.fromkeys(matched))
    return config


def read_config(path: Path) -> Config:
    try:
        settings = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise UserError(f"cannot read {path}: {' '.join(str(error).split())}") from error
    if not isinstance(settings, dict | None):
        raise UserError(f"{path} must hold settings, one `key: value` a line.")
    return settings or {}


def load_schema() -> Schema:
    files = Path(__file__).with_name("schema").glob("*.yaml")
    sections = {file.stem: yaml.safe_load(file.read_bytes()) for file in files}
    schema: Schema = sections.pop("config")
    schema["properties"] |= sections
    return schema


def _merge(base: Config, layer: Mapping[str, Any]) -> Config:
    merged = dict(base)
    for key, value in layer.items():
        if not isinstance(base.get(key), dict):
            merged[key] = value
        elif value is not None:  # a section whose every line is commented out changes nothing
            merged[key] = _merge(base[key], value) if isinstance(value, Mapping) else value
    return merged
