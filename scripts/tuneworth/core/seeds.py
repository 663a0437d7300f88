"""Digests and seeds that depend on what a piece of work is, never on when or where it runs."""

import hashlib
import json
from typing import Any

_CANONICAL = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def canonical(value: Any) -> str:
    """JSON that is the same text for equal values, whatever the order of their keys."""
    return _CANONICAL.encode(value)


def digest(value: Any) -> str:
    return hashlib.sha256(canonical(value).encode()).hexdigest()[:16]


def derive_seed(*identity: Any) -> int:
    """A seed below 2**31, which every library in use accepts."""
    return int(digest(identity), 16) % (2**31 - 1)
