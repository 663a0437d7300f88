"""This module computes confidence intervals over rows, over splits and over dataset families."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from tuneworth.stats.estimate import Estimate
from tuneworth.stats.gains import ROUNDING, Floats
from tuneworth.stats.ranks import MIN_BLOCKS, signed_rank_p

# In cross-validation the test rows are not the only noise, since the final model is selected and
# fitted anew. So a standard error is widened by this factor (docs/decide-method.md).
WIDENING = 1.4
MIN_EQUAL_SPLITS = 5
MIN_FAMILIES = MIN_BLOCKS
# A forecast for more splits uses the upper bound of the standard deviation at this confidence.
_SPREAD_CONFIDENCE = 0.8


class TestedEstimate(Estimate):
    """This estimate of a gain also has the p-value of a test against no gain."""

    p_value: float = math.nan  # The test is two-sided.
    spread: float = math.nan  # This is the standard deviation of the gains over the splits.


def over_splits(
    gains: ArrayLike, test_ratio: float, confidence: float, step: float = 0
) -> TestedEstimate:
    """Estimate the mean gain over random train-test splits of one dataset.

    The interval is the corrected resampled t interval of Nadeau and Bengio 2003 (Machine Learning
    52). `test_ratio` is the number of test rows divided by the number of training rows.

    A few splits often give exactly the same gain, which does not make it certain. Fewer than
    MIN_EQUAL_SPLITS equal gains get no interval. More get the standard deviation of a rounding
    error, whose unit is `step`, the effect of one test row, or the gain itself if that is larger,
    as it can be for one row of a rare class.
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
    standard_error = spread * math.sqrt(1 / count + test_ratio)
    return _t_test(mean, standard_error, count - 1, confidence).but(spread=spread)


def jackknife_error(left_out: Floats) -> float:
    """Return a statistic's standard error, from its values with each block of rows left out.

    The last axis runs over the blocks. Earlier axes are repeats on the same rows, and so do not
    reduce the error.
    """
    return math.sqrt((left_out.shape[-1] - 1) * left_out.var(axis=-1).mean())


def over_test_file(
    gains: Floats, jackknife: Floats, confidence: float, step: float
) -> TestedEstimate:
    """Estimate the mean gain over replicates that all have the same test rows.

    The interval combines the sampling noise of those rows with the randomness of the searches.
    `jackknife` holds each replicate's gain with each block of rows left out, and `step` is the
    effect of one test row.
    """
    search_error = gains.std(ddof=1) / math.sqrt(len(gains)) if len(gains) > 1 else 0
    standard_error = math.hypot(
        jackknife_error(jackknife.mean(axis=0)), step / math.sqrt(12), search_error
    )
    return _t_test(float(gains.mean()), standard_error, jackknife.shape[1] - 1, confidence)


def over_families(gains: ArrayLike, confidence: float) -> TestedEstimate:
    """Estimate the mean of one gain per dataset family, with a t interval and Wilcoxon's test.

    With fewer than MIN_FAMILIES gains there is neither an interval nor a p-value.
    """
    estimate = interval_over_families(gains, confidence)
    p_value = math.nan if estimate.low is None else signed_rank_p(gains)
    return TestedEstimate(**estimate.given(), p_value=p_value)


def interval_over_families(gains: ArrayLike, confidence: float) -> Estimate:
    """Return the mean and the t interval of `over_families`, without its test."""
    values = np.asarray(gains, dtype=float)
    count = len(values)
    if count < MIN_FAMILIES:
        return Estimate(value=values.mean() if count else math.nan)
    standard_error = float(values.std(ddof=1)) / math.sqrt(count)
    return t_interval(float(values.mean()), standard_error, count - 1, confidence)


def with_more_splits(
    estimate: TestedEstimate, count: int, more: int, test_ratio: float, confidence: float
) -> Estimate:
    """Predict the interval from `more` splits instead of `count`, if the mean stayed the same.

    A few splits can underestimate the standard deviation, so its upper confidence bound is used.
    """
    spread = estimate.spread * math.sqrt(
        (count - 1) / special.chdtri(count - 1, _SPREAD_CONFIDENCE)
    )
    standard_error = spread * math.sqrt(1 / more + test_ratio)
    return t_interval(estimate.value, standard_error, more - 1, confidence)


def t_interval(value: float, error: float, degrees: int, confidence: float) -> Estimate:
    """Return Student's t interval from a standard error and its degrees of freedom."""
    return Estimate.around(value, float(special.stdtrit(degrees, (1 + confidence) / 2)) * error)


def _t_test(mean: float, error: float, degrees: int, confidence: float) -> TestedEstimate:
    p_value = 2 * special.stdtr(degrees, -abs(mean) / error) if error else float(mean == 0)
    return TestedEstimate(**t_interval(mean, error, degrees, confidence).given(), p_value=p_value)
