"""What a search ten times as long adds, as it did on other tables (docs/decide-method.md).

Extending a table's own curve foretells this badly. What does tell is the table's noise: where the
rows rank the configurations poorly, a short search has left more behind.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from tuneworth.decisions.analysis.comparison import Comparison
from tuneworth.decisions.records import Step
from tuneworth.stats.estimate import Estimate


class Law(NamedTuple):
    fixed: float
    for_each_error: float  # standard error of the blend's gain


MORE_LOW, MORE, MORE_HIGH = Law(-0.001, -0.2), Law(0.001, 0.2), Law(0.005, 1.0)
# A single model has more to gain than a blend, and gains it less surely.
MORE_FOR_ONE_MODEL, ITS_MARGIN = Law(0.001, 0.4), Law(0.005, 1.5)


@dataclass(frozen=True)
class Forecast:
    error: float
    scale: float  # of gains, which under costs are no shares

    @classmethod
    def of(cls, comparison: Comparison) -> Self:
        scores = comparison.scores[comparison.reference], comparison.scores[Step.BLEND]
        error = comparison.judge.error_of_rows(*scores)
        return cls(error if math.isfinite(error) else 0, comparison.scale)

    def more_tuning(self, already: float) -> Estimate:
        """Over a step that the best one leads by so much `already`."""
        low, value, high = (already + self._by(law) for law in (MORE_LOW, MORE, MORE_HIGH))
        return Estimate(value=value, low=low, high=high)

    def after_thorough_search(self, gain: Estimate) -> Estimate:
        """From the gain of the best single model so far."""
        margin = math.inf if gain.margin is None else math.hypot(gain.margin, self._by(ITS_MARGIN))
        return Estimate.around(gain.value + self._by(MORE_FOR_ONE_MODEL), margin)

    def _by(self, law: Law) -> float:
        return law.fixed * self.scale + law.for_each_error * self.error
