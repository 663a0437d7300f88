"""Intervals for a mean gain: over one dataset's splits, and over families of datasets."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from tuneworth.stats.gains import ROUNDING, Floats
from tuneworth.stats.ranks import MIN_BLOCKS, signed_rank_p

MIN_EQUAL_SPLITS = 5
MIN_FAMILIES = MIN_BLOCKS
MOST_REPLICATES = 200


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float = math.nan
    high: float = math.nan
    p_value: float = math.nan  # two-sided, against no gain
    spread: float = math.nan


def over_splits(
    gains: ArrayLike, test_ratio: float, confidence: float, step: float = 0
) -> Estimate:
    """The corrected resampled t interval of Nadeau and Bengio 2003 (Machine Learning 52).

    `test_ratio` is test rows over training rows. A few splits often give the very same gain, which
    is no proof of certainty. They get no interval, and more get the spread of rounding: to the
    `step` of one test row, or to that gain if it is larger, as one row of a rare class can be.
    """
    values = np.asarray(gains, dtype=float)
    count = len(values)
    if count < 2:
        return Estimate(float(values[0]) if count else math.nan)
    mean, spread = float(values.mean()), float(values.std(ddof=1))
    if spread < ROUNDING:
        if count < MIN_EQUAL_SPLITS:
            return Estimate(mean)
        spread = max(step, abs(mean)) / math.sqrt(12)
    error = spread * math.sqrt(1 / count + test_ratio)
    half = _t_quantile(count - 1, confidence) * error
    p_value = 2 * special.stdtr(count - 1, -abs(mean) / error) if error else float(mean == 0)
    return Estimate(mean, mean - half, mean + half, float(p_value), spread)


def over_test_file(gains: Floats, jackknife: Floats, confidence: float, step: float) -> Estimate:
    """For replicates that share their test rows: those rows' noise, and that of the searches.

    `jackknife` has each replicate's gain without each block of the rows.
    """
    mean, degrees = float(gains.mean()), jackknife.shape[1] - 1
    variance = degrees * jackknife.mean(axis=0).var() + step**2 / 12
    error = math.sqrt(variance + (gains.var(ddof=1) / len(gains) if len(gains) > 1 else 0))
    half = _t_quantile(degrees, confidence) * error
    p_value = 2 * special.stdtr(degrees, -abs(mean) / error) if error else float(mean == 0)
    return Estimate(mean, mean - half, mean + half, float(p_value))


def over_families(gains: ArrayLike, confidence: float) -> Estimate:
    """A t interval and Wilcoxon's test, from one mean gain a family. Too few give neither."""
    estimate = interval_over_families(gains, confidence)
    return estimate if math.isnan(estimate.low) else replace(estimate, p_value=signed_rank_p(gains))


def interval_over_families(gains: ArrayLike, confidence: float) -> Estimate:
    values = np.asarray(gains, dtype=float)
    count = len(values)
    if count < MIN_FAMILIES:
        return Estimate(float(values.mean()) if count else math.nan)
    mean, spread = float(values.mean()), float(values.std(ddof=1))
    half = _t_quantile(count - 1, confidence) * spread / math.sqrt(count)
    return Estimate(mean, mean - half, mean + half, spread=spread)


def replicates_to_settle(
    estimate: Estimate, threshold: float, test_ratio: float, confidence: float
) -> float:
    """How many splits would clear the threshold if mean and spread held. NaN if none would."""
    counts = np.arange(2, MOST_REPLICATES + 1)
    quantiles = special.stdtrit(counts - 1, (1 + confidence) / 2)
    halves = quantiles * estimate.spread * np.sqrt(1 / counts + test_ratio)
    enough = counts[halves < abs(estimate.mean - threshold)]
    return float(enough[0]) if len(enough) else math.nan


def _t_quantile(degrees: int, confidence: float) -> float:
    return float(special.stdtrit(degrees, (1 + confidence) / 2))
