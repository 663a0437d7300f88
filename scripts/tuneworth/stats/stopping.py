"""The rule that stops a search once more trials are not expected to bring a useful gain."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuneworth.stats.forecast import GainForecast, forecast_gain

HORIZON = 200  # The rule asks what this many more trials would add.
FEWEST_TRIALS = 20  # No search is stopped with fewer completed trials.
_DEFAULT_SHARE = 0.01


class StopReason(NamedTuple):
    forecast: GainForecast
    min_gain: float


def default_min_gain(scores: ArrayLike) -> float:
    """Return 1% of the best score's size, which suits an objective in any unit."""
    return _DEFAULT_SHARE * abs(float(np.nanmax(scores)))


def reason_to_stop(
    scores: ArrayLike, min_gain: float | None = None, horizon: int = HORIZON
) -> StopReason | None:
    """Return why a search with these scores should stop, or None if it should go on.

    Higher scores are better, and a pruned or failed trial has NaN.
    """
    if np.isfinite(scores).sum() < FEWEST_TRIALS:
        return None
    forecast = forecast_gain(scores, horizon)
    min_gain = default_min_gain(scores) if min_gain is None else min_gain
    return StopReason(forecast, min_gain) if forecast and forecast.value < min_gain else None


def first_stop(scores: ArrayLike, min_gain: float | None = None) -> int | None:
    """Return after how many trials the rule would have stopped the search, if it would have."""
    values = np.asarray(scores, float)
    counts = range(FEWEST_TRIALS, len(values) + 1)
    return next((count for count in counts if reason_to_stop(values[:count], min_gain)), None)
