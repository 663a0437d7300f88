"""Parse an option that names a model: a class with NAME=VALUE pairs, or a file that holds one."""

from pathlib import Path
from typing import Any

import yaml

from tuneworth.core.errors import UserError
from tuneworth.store.own_code import SAVED_OBJECTS


def model_settings(option: str, source: str, *pairs: str) -> dict[str, Any]:
    """Return the model that the option names, as a config would spell it."""
    params = {}
    for name, equals, value in (pair.partition("=") for pair in pairs):
        if not equals:
            raise UserError(f"{option} takes a class and then NAME=VALUE, not {name!r}.")
        try:
            params[name] = yaml.safe_load(value)
        except yaml.YAMLError:
            params[name] = value
    is_file = Path(source).expanduser().is_file() or source.lower().endswith(SAVED_OBJECTS)
    return ({"file": source, "class": None} if is_file else {"class": source}) | {"params": params}
