"""A part's rows in the forms that the shortcuts want, each made once for all trials."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.models.estimators import Part

MAX_SEED = np.iinfo(np.int32).max  # ensembles draw their trees' seeds below this


class Declined(Exception):
    """A corner that the shortcut does not cover. The plain path decides what happens there."""


@dataclass
class Fold:
    part: Part
    y: Array  # for classification, the classes seen here, numbered from 0
    classes: int  # seen here; 0 for regression
    seen: Array | None
    library_data: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, part: Part, classification: bool) -> "Fold":
        if not classification:
            return cls(part, part.y, 0, None)
        seen, codes = np.unique(part.y, return_inverse=True)
        if len(seen) < 2:
            raise Declined("a single class")
        return cls(part, codes, len(seen), seen)

    @cached_property
    def X(self) -> Array:
        return _single_precision(self.part.X)

    @cached_property
    def X_new(self) -> Array:
        return _single_precision(self.part.X_new)

    @cached_property
    def target(self) -> Array:
        return np.ascontiguousarray(self.y, dtype=np.float64)

    def labels(self, predicted: Array) -> Array:
        return predicted.astype(float) if self.seen is None else self.seen[predicted.astype(int)]


def _single_precision(X: Array) -> Array:
    converted = np.ascontiguousarray(X, dtype=np.float32)
    if not np.isfinite(converted).all():
        raise Declined("values beyond single precision")
    return converted
