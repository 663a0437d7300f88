"""A user's pipeline in two parts: the steps that no trial changes, and the others."""

from collections.abc import Collection
from typing import Any

from sklearn.pipeline import Pipeline


def has_own_steps(model: Any) -> bool:
    """False for a subclass such as imbalanced-learn's, whose steps may change the rows too."""
    return type(model) is Pipeline and len(model.steps) > 1


def count_unchanged_steps(model: Any, parameters: Collection[str]) -> int:
    """How many come before the last step, and before any that has one of these nested names."""
    if not has_own_steps(model):
        return 0
    changed = {name.partition("__")[0] for name in parameters}
    names = [name for name, _ in model.steps]
    return next((at for at, name in enumerate(names) if name in changed), len(names) - 1)
