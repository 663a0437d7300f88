"""Intervals: over rows by a jackknife, over one dataset's splits, and over families of datasets."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import ROUNDING, Floats
from tuneworth.stats.ranks import MIN_BLOCKS, signed_rank_p

MIN_EQUAL_SPLITS = 5
MIN_FAMILIES = MIN_BLOCKS
_ASSURANCE = 0.8  # that the true spread is no larger than a forecast for more splits assumes


class TestedEstimate(Estimate):
    p_value: float = math.nan  # two-sided, against no gain
    spread: float = math.nan  # of the splits' gains


def over_splits(
    gains: ArrayLike, test_ratio: float, confidence: float, step: float = 0
) -> TestedEstimate:
    """The corrected resampled t interval of Nadeau and Bengio 2003 (Machine Learning 52).

    `test_ratio` is test rows over training rows. A few splits often give the very same gain, which
    is no proof of certainty. They get no interval, and more get the spread of rounding: to the
    `step` of one test row, or to that gain if it is larger, as one row of a rare class can be.
    """
    values = np.asarray(gains, dtype=float)
    count = len(values)
    if count < 2:
        return TestedEstimate(value=values[0] if count else math.nan)
    mean, spread = float(values.mean()), float(values.std(ddof=1))
    if spread < ROUNDING:
        if count < MIN_EQUAL_SPLITS:
            return TestedEstimate(value=mean)
        spread = max(step, abs(mean)) / math.sqrt(12)
    error = spread * math.sqrt(1 / count + test_ratio)
    return _t_test(mean, error, count - 1, confidence).but(spread=spread)


def jackknife_error(left_out: Floats) -> float:
    """The standard error of a statistic, from its value without each block of the rows.

    The last axis has the blocks. Any repeats before it reuse the rows, and so do not shrink it.
    """
    return math.sqrt((left_out.shape[-1] - 1) * left_out.var(axis=-1).mean())


def over_test_file(
    gains: Floats, jackknife: Floats, confidence: float, step: float
) -> TestedEstimate:
    """For replicates that share their test rows: those rows' noise, and that of the searches.

    `jackknife` has each replicate's gain without each block of the rows.
    """
    of_searches = gains.std(ddof=1) / math.sqrt(len(gains)) if len(gains) > 1 else 0
    error = math.hypot(jackknife_error(jackknife.mean(axis=0)), step / math.sqrt(12), of_searches)
    return _t_test(float(gains.mean()), error, jackknife.shape[1] - 1, confidence)


def over_families(gains: ArrayLike, confidence: float) -> TestedEstimate:
    """A t interval and Wilcoxon's test, from one mean gain a family. Too few give neither."""
    estimate = interval_over_families(gains, confidence)
    p_value = math.nan if estimate.low is None else signed_rank_p(gains)
    return TestedEstimate(**estimate.given(), p_value=p_value)


def interval_over_families(gains: ArrayLike, confidence: float) -> Estimate:
    values = np.asarray(gains, dtype=float)
    count = len(values)
    if count < MIN_FAMILIES:
        return Estimate(value=values.mean() if count else math.nan)
    error = float(values.std(ddof=1)) / math.sqrt(count)
    return t_interval(float(values.mean()), error, count - 1, confidence)


def with_more_splits(
    estimate: TestedEstimate, count: int, more: int, test_ratio: float, confidence: float
) -> Estimate:
    """What `more` splits would give in place of `count`, if the mean held.

    A few splits can understate the spread, so it is taken at the top of its likely range.
    """
    spread = estimate.spread * math.sqrt((count - 1) / special.chdtri(count - 1, _ASSURANCE))
    error = spread * math.sqrt(1 / more + test_ratio)
    return t_interval(estimate.value, error, more - 1, confidence)


def t_interval(value: float, error: float, degrees: int, confidence: float) -> Estimate:
    return Estimate.around(value, float(special.stdtrit(degrees, (1 + confidence) / 2)) * error)


def _t_test(mean: float, error: float, degrees: int, confidence: float) -> TestedEstimate:
    p_value = 2 * special.stdtr(degrees, -abs(mean) / error) if error else float(mean == 0)
    return TestedEstimate(**t_interval(mean, error, degrees, confidence).given(), p_value=p_value)
