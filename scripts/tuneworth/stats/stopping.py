"""The rule that stops a search once more trials are not expected to bring a useful gain."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tuneworth.stats.forecast import ForecastModel, GainForecast, forecast_gain, shipped_model

HORIZON = 200  # The rule asks what this many more trials would add.
FEWEST_TRIALS = 20  # No search is stopped with fewer completed trials.
_DEFAULT_SHARE = 0.01


class StopReason(NamedTuple):
    forecast: GainForecast
    min_gain: float


def default_min_gain(scores: ArrayLike) -> float:
    """Return 1% of the best score's size, which suits an objective in any unit."""
    return _DEFAULT_SHARE * abs(float(np.nanmax(scores)))


def gain_at_current_pace(scores: ArrayLike, horizon: int, model: ForecastModel) -> float:
    """Return the forecast gain from doubling the search, scaled to `horizon` more trials.

    A search of `horizon` trials or more gets the plain forecast for `horizon` more.

    Early trials gain most for their cost. So a young search can be worth doubling, even if a far
    longer one would not repay all of its trials.
    """
    trials = np.size(scores)
    step = min(trials, horizon)
    forecast = model.predict(scores, step)
    return forecast.value * horizon / step if forecast else np.inf


def reason_to_stop(
    scores: ArrayLike, min_gain: float | None = None, horizon: int = HORIZON
) -> StopReason | None:
    """Return why a search with these scores should stop, or None if it should go on.

    Higher scores are better, and a pruned or failed trial has NaN.
    """
    if np.isfinite(scores).sum() < FEWEST_TRIALS:
        return None
    min_gain = default_min_gain(scores) if min_gain is None else min_gain
    if gain_at_current_pace(scores, horizon, shipped_model()) >= min_gain:
        return None
    forecast = forecast_gain(scores, horizon)
    return StopReason(forecast, min_gain) if forecast else None


def first_stop(scores: ArrayLike, min_gain: float | None = None) -> int | None:
    """Return after how many trials the rule would have stopped the search, if it would have."""
    values = np.asarray(scores, float)
    counts = range(FEWEST_TRIALS, len(values) + 1)
    return next((count for count in counts if reason_to_stop(values[:count], min_gain)), None)
