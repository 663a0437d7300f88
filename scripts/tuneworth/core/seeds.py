"""Digests and seeds depend only on what is computed, and never on when or where it runs."""

import hashlib
import json
from typing import Any

_CANONICAL_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def canonical(value: Any) -> str:
    """Return JSON that is the same text for equal values, whatever the order of their keys."""
    return _CANONICAL_ENCODER.encode(value)


def digest(value: Any) -> str:
    """Return the first 16 hexadecimal digits of the SHA-256 hash of a value's canonical JSON."""
    return hashlib.sha256(canonical(value).encode()).hexdigest()[:16]


def derive_seed(*identity: Any) -> int:
    """Return a seed that depends only on the arguments.

    It is below 2**31, which every library that we use accepts.
    """
    return int(digest(identity), 16) % (2**31 - 1)
