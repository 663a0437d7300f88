"""A `ShortcutFold` caches one train-test split in the forms that the shortcuts need."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.utils.class_weight import compute_sample_weight

from tuneworth.data.dataset import Array
from tuneworth.metrics.settings import Output
from tuneworth.models.estimators import TrainTestData, by_class

MAX_SEED = np.iinfo(np.int32).max  # scikit-learn's ensembles draw their trees' seeds below this.


class ShortcutDeclined(Exception):
    """The shortcut does not cover this case, so the estimator's public API must be used."""


@dataclass(frozen=True)
class ShortcutPredictions:
    """These are a shortcut's predictions for the test rows."""

    values: Array  # For classification, these are indices into the fold's `seen`.
    probabilities: Array | None = None


@dataclass
class ShortcutFold:
    """A fold is a train-test split with its arrays converted for the compiled code.

    For classification, `seen` lists the classes in the training rows, `classes` counts them, and
    `y` holds indices into `seen`. For regression, `classes` is 0. `library_data` caches a booster's
    binned data.
    """

    part: TrainTestData
    y: Array
    classes: int
    seen: Array | None
    library_data: dict[Any, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, part: TrainTestData, classification: bool) -> "ShortcutFold":
        if not classification:
            return cls(part, part.y, 0, None)
        seen, codes = np.unique(part.y, return_inverse=True)
        if len(seen) < 2:
            raise ShortcutDeclined("a single class")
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
        """Return the sample weights that `class_weight` implies, or None if it is not set."""
        if class_weight is not None and (class_weight != "balanced" or not self.classes):
            raise ShortcutDeclined(f"class_weight={class_weight!r}")
        return compute_sample_weight(class_weight, self.y) if class_weight else None

    def output(self, predicted: ShortcutPredictions, needs: Output, classes: int) -> Array:
        """Return the output that a metric needs, in terms of all the dataset's `classes`."""
        if self.seen is None:
            return predicted.values.astype(float)
        if needs == "labels":
            return self.seen[predicted.values.astype(int)]  # type: ignore[no-any-return]
        if predicted.probabilities is None:
            raise ShortcutDeclined("no probabilities")
        return by_class(predicted.probabilities, self.seen, classes, "predict_proba")


def _single_precision(X: Array) -> Array:
    converted = np.ascontiguousarray(X, dtype=np.float32)
    if not np.isfinite(converted).all():
        raise ShortcutDeclined("values beyond single precision")
    return converted
