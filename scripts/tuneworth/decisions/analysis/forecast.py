"""Predict what a search ten times as long would add, from other tables (docs/decide-method.md).

Extrapolating a table's own curve predicts this badly. The table's noise does better: where the
rows rank the configurations poorly, a short search leaves more behind.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

from tuneworth.decisions.analysis.comparison import StepComparison
from tuneworth.decisions.records import Step
from tuneworth.stats.estimate import Estimate


class LinearCoefficients(NamedTuple):
    intercept: float
    slope: float  # This multiplies the standard error of the ensemble's gain.


MORE_LOW = LinearCoefficients(-0.001, -0.2)
MORE = LinearCoefficients(0.001, 0.2)
MORE_HIGH = LinearCoefficients(0.005, 1.0)
# A single model has more to gain than an ensemble, and gains it less surely.
MORE_FOR_ONE_MODEL = LinearCoefficients(0.001, 0.4)
MARGIN_FOR_ONE_MODEL = LinearCoefficients(0.005, 1.5)


@dataclass(frozen=True)
class TuningForecast:
    error: float  # This is the standard error of the ensemble's gain.
    scale: float  # Under costs, the intercepts are shares of this.

    @classmethod
    def of(cls, comparison: StepComparison) -> Self:
        scores = comparison.scores[comparison.reference], comparison.scores[Step.BLEND]
        error = comparison.jackknife.standard_error(*scores)
        return cls(error if math.isfinite(error) else 0, comparison.scale)

    def more_tuning(self, already: float) -> Estimate:
        """Return the gain to expect over a step that the best one `already` leads by so much."""
        low, value, high = (already + self._predict(line) for line in (MORE_LOW, MORE, MORE_HIGH))
        return Estimate(value=value, low=low, high=high)

    def after_thorough_search(self, gain: Estimate) -> Estimate:
        """Return the gain to expect of the best single model, from its gain so far."""
        added_margin = self._predict(MARGIN_FOR_ONE_MODEL)
        margin = math.inf if gain.margin is None else math.hypot(gain.margin, added_margin)
        return Estimate.around(gain.value + self._predict(MORE_FOR_ONE_MODEL), margin)

    def _predict(self, line: LinearCoefficients) -> float:
        return line.intercept * self.scale + line.slope * self.error
