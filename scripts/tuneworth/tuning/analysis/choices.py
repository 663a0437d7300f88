"""The model to use on each dataset. Validation picks it, and its verdict says whether to tune."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from tuneworth.stats.gains import NEGLIGIBLE, direction, gain
from tuneworth.stats.verdict import is_worth_having
from tuneworth.tuning.analysis.models import INCOMPLETE


@dataclass(frozen=True)
class ModelChoice:
    model: Any  # its row of the table `models`
    verdict: Any  # its row of `verdict_by_dataset`
    is_tuned: bool

    @property
    def score(self) -> float:
        return float(self.model.tuned if self.is_tuned else self.model.default)

    @property
    def merit(self) -> float:
        """On validation, where higher is better."""
        score = self.model.tuned_validation if self.is_tuned else self.model.default_validation
        return float(direction(self.model.metric) * score)

    @property
    def beats_constant(self) -> bool:
        return bool(gain(self.model.metric, self.model.baseline, self.score) >= NEGLIGIBLE)


def choose_model(models: pd.DataFrame, verdicts: pd.DataFrame, min_gain: float) -> ModelChoice:
    """From the rows of one dataset and metric.

    A tuned model often leads on validation by luck. So an algorithm competes tuned only if its
    gain is worth having, and otherwise with its defaults.
    """
    verdict_of = {row.algorithm: row for row in verdicts.itertuples()}
    choices = [
        ModelChoice(
            row,
            verdict_of[row.algorithm],
            is_worth_having(verdict_of[row.algorithm].gain, min_gain),
        )
        for row in models.itertuples()
        if row.standing != INCOMPLETE
    ]
    return max(choices, key=lambda choice: choice.merit)
