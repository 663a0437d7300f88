"""Check settings, with errors that name the key and the nearest valid name."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from tuneworth.core.errors import UserError
from tuneworth.core.settings import Settings

Loaded = TypeVar("Loaded", bound=Settings)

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


def checked(kind: type[Loaded], given: Mapping[str, Any]) -> Loaded:
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        raise UserError(_explain(error.errors()[0])) from None


def _explain(error: ErrorDetails) -> str:
    # pydantic adds the tag of a union's branch, which we write in brackets, to the location.
    keys = [str(key) for key in error["loc"] if not str(key).startswith("[")]
    details = error.get("ctx", {})
    if error["type"] == "unknown_setting":
        return f"unknown setting {'.'.join([*keys, str(details['key'])])!r}. {details['hint']}"
    template = _MESSAGES.get(error["type"], "{input!r} is refused. {msg}.")
    cause = template.format(**details, input=error["input"], msg=error["msg"])
    return f"{'.'.join(keys)}: {cause}" if keys else cause
