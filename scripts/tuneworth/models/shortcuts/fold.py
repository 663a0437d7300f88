"""A part's rows in the forms that the shortcuts want, each made once for all trials."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from tuneworth.data.dataset import Array
from tuneworth.metrics.settings import Output
from tuneworth.models.estimators import Part, by_class

MAX_SEED = np.iinfo(np.int32).max  # ensembles draw their trees' seeds below this


class Declined(Exception):
    """A corner that the shortcut does not cover. The plain path decides what happens there."""


@dataclass(frozen=True)
class Predicted:
    """For the new rows."""

    values: Array  # for classification, the fold's own numbers of the classes
    probabilities: Array | None = None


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

    def class_weights(self, class_weight: str | None) -> Array | None:
        """A weight for each row."""
        if class_weight is not None and (class_weight != "balanced" or not self.classes):
            raise Declined(f"class_weight={class_weight!r}")
        return compute_sample_weight(class_weight, self.y) if class_weight else None

    def output(self, predicted: Predicted, needs: Output, classes: int) -> Array:
        """In the terms of the whole dataset, which has so many `classes`."""
        if self.seen is None:
            return predicted.values.astype(float)
        if needs == "labels":
            return self.seen[predicted.values.astype(int)]  # type: ignore[no-any-return]
        if predicted.probabilities is None:
            raise Declined("no probabilities")
        return by_class(predicted.probabilities, self.seen, classes, "predict_proba")


def _single_precision(X: Array) -> Array:
    converted = np.ascontiguousarray(X, dtype=np.float32)
    if not np.isfinite(converted).all():
        raise Declined("values beyond single precision")
    return converted
