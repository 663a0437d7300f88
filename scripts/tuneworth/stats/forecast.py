"""Forecast the gain on new rows that more trials would add to a search, from its scores so far.

A search has more left to find if its best scores lie far apart, or if it has lately improved. The
forecast is a weighted sum of such differences between scores, so it follows the objective's unit
and ignores its offset. docs/audit-method.md says how the weights were learned and judged.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]

COEFFICIENTS_FILE = Path(__file__).with_name("learned_from_searches.json")
CONFIDENCE = 0.95  # The learned intervals are fitted to this coverage.
FEWEST_SCORES = 2
_RUNNERS_UP = 4
_MOST_TRIALS_LEARNED = 200


class GainForecast(NamedTuple):
    """The expected gain, with the ends of its 95% interval."""

    value: float
    low: float
    high: float


class ScoreGaps(NamedTuple):
    """Each field is the best score's lead over other scores of the same search."""

    over_runners_up: float  # This is its mean lead over the next four.
    over_first_half: float  # This is its lead over the best of the first half of the trials.
    over_upper_quartile: float


class GainCurve(NamedTuple):
    """This maps a search's gaps and length to a gain, such as the expected one or its bound."""

    weights: list[float]  # There is one for each field of `ScoreGaps`.
    trials_exponent: float
    growth_exponent: float

    def at(self, gaps: ArrayLike, trials: ArrayLike, more_trials: ArrayLike) -> Floats:
        """Return the gain, which grows with the logarithm of the search's length."""
        growth = np.log1p(np.divide(more_trials, trials))
        factor = length_factor(trials, self.trials_exponent) * growth**self.growth_exponent
        return np.asarray(np.dot(gaps, self.weights) * factor)


class ForecastModel(NamedTuple):
    value: GainCurve
    low: GainCurve
    high: GainCurve

    def predict(self, scores: ArrayLike, more_trials: int) -> GainForecast | None:
        if (gaps := score_gaps(scores)) is None:
            return None
        value, low, high = (float(curve.at(gaps, np.size(scores), more_trials)) for curve in self)
        return GainForecast(value, min(low, value), max(high, value))


def forecast_gain(scores: ArrayLike, more_trials: int) -> GainForecast | None:
    """Return what `more_trials` would add, or None if there are fewer than two scores.

    The scores are in the order of their trials. Higher is better, and a trial that was pruned or
    failed has NaN.
    """
    return shipped_model().predict(scores, more_trials)


def score_gaps(scores: ArrayLike) -> ScoreGaps | None:
    values = np.asarray(scores, float)
    if len(values := values[np.isfinite(values)]) < FEWEST_SCORES:
        return None
    gaps = values.max() - values
    ascending = np.sort(gaps)
    # Only the better half counts, since a diverged trial can be worse by any amount.
    runners_up = ascending[1 : 1 + min(_RUNNERS_UP, len(gaps) // 2)]
    over_first_half = min(gaps[: len(gaps) // 2].min(), ascending[len(gaps) // 2])
    upper_quartile = ascending[max(len(gaps) // 4, 1)]
    return ScoreGaps(float(runners_up.mean()), float(over_first_half), float(upper_quartile))


def length_factor(trials: ArrayLike, exponent: float) -> Floats:
    """Return a power of the number of trials, which is not extrapolated to longer searches."""
    return np.asarray(np.minimum(trials, _MOST_TRIALS_LEARNED) ** exponent)


@cache
def learned_coefficients() -> Any:
    """Return the numbers that benchmarks/long/learn.py has learned from the study `long`."""
    return json.loads(COEFFICIENTS_FILE.read_bytes())


@cache
def shipped_model() -> ForecastModel:
    curves = learned_coefficients()["forecast"]
    return ForecastModel(**{name: GainCurve(**curve) for name, curve in curves.items()})
