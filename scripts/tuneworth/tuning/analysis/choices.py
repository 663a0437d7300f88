"""The model to use on each dataset. Validation picks it, and its verdict says whether to tune."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from tuneworth.stats.gains import NEGLIGIBLE, direction, gain
from tuneworth.tuning.analysis.models import INCOMPLETE
from tuneworth.tuning.analysis.verdicts import advises_tuning


@dataclass(frozen=True)
class Choice:
    model: Any  # its row of the table `models`
    verdict: Any  # its row of `verdict_by_dataset`
    is_tuned: bool

    @property
    def score(self) -> float:
        return float(self.model.tuned if self.is_tuned else self.model.default)

    @property
    def beats_constant(self) -> bool:
        return bool(gain(self.model.metric, self.model.baseline, self.score) >= NEGLIGIBLE)


def choose_model(models: pd.DataFrame, verdicts: pd.DataFrame, min_gain: float) -> Choice:
    """From the rows of one dataset and metric.

    A tuned model often leads on validation by luck. So the leader is taken only if its verdict
    advises tuning it, and otherwise the algorithm whose default leads.
    """
    verdict_of = {row.algorithm: row for row in verdicts.itertuples()}
    rows = [row for row in models.itertuples() if row.standing != INCOMPLETE]
    chosen = rows[0]
    if not advises_tuning(verdict_of[chosen.algorithm], min_gain):
        chosen = max(rows, key=lambda row: direction(row.metric) * row.default_validation)
    verdict = verdict_of[chosen.algorithm]
    return Choice(chosen, verdict, advises_tuning(verdict, min_gain))
