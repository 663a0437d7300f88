"""A number with its interval. Plans and records hold these, so it imports no numeric library."""

import math
from typing import Self

from tuneworth.core.struct import Struct
from tuneworth.core.wording import with_interval


class Estimate(Struct):
    value: float
    low: float | None = None  # both ends are None where the sample gives no interval
    high: float | None = None

    @classmethod
    def around(cls, value: float, margin: float) -> Self:
        """A margin that is no finite number gives no interval."""
        if not math.isfinite(margin):
            return cls(value=value)
        return cls(value=value, low=value - margin, high=value + margin)

    @property
    def margin(self) -> float | None:
        """The longer side, since a score's interval ends at the perfect score."""
        if self.low is None or self.high is None:
            return None
        return max(self.high - self.value, self.value - self.low)

    @property
    def ends(self) -> tuple[float, float]:
        """NaN where there is no interval, which suits a column of numbers."""
        if self.low is None or self.high is None:
            return math.nan, math.nan
        return self.low, self.high

    def as_gain(self, digits: int = 3) -> str:
        return with_interval(self.value, *self.ends, digits)
