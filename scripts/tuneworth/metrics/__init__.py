"""Scores from labels and predictions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Context:
    """What some metrics need to know beyond the rows that they score."""

    features: int
    positive: int | None = None


# Truth, then the estimator's output: labels, or a column for each class. NaN means undefined.
Scorer = Callable[[Array, Array, Context], float]
