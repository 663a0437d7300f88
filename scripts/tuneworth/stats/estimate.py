"""An estimate is a number with its confidence interval.

Plans and records hold estimates, so this module imports no numeric library.
"""

import math
from typing import Self

from tuneworth.core.struct import Struct
from tuneworth.core.wording import with_interval


class Estimate(Struct):
    """An Estimate is a number with its interval.

    Attributes
    ----------
    value : float
        The point estimate.
    low, high : float or None
        The ends of the interval. Both are None if the sample gives no interval.
    """

    value: float
    low: float | None = None
    high: float | None = None

    @classmethod
    def around(cls, value: float, margin: float) -> Self:
        """Return `value` ± `margin`, without an interval if the margin is not finite."""
        if not math.isfinite(margin):
            return cls(value=value)
        return cls(value=value, low=value - margin, high=value + margin)

    @property
    def margin(self) -> float | None:
        """This is the distance from the value to the farther end of the interval.

        The two sides can differ, since the interval of a score is clipped at the perfect score.
        """
        if self.low is None or self.high is None:
            return None
        return max(self.high - self.value, self.value - self.low)

    @property
    def ends(self) -> tuple[float, float]:
        """These are `low` and `high`, or two NaNs if there is no interval."""
        if self.low is None or self.high is None:
            return math.nan, math.nan
        return self.low, self.high

    def as_gain(self, digits: int = 3) -> str:
        """Format the estimate with signs, as in “+0.012 (−0.003 to +0.027)”."""
        return with_interval(self.value, *self.ends, digits)
