"""No single family of datasets decides a gain or its verdict."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tuneworth.stats.families import expected_gain, judge_families


def judged(*gains):
    return judge_families(pd.Series(gains).rename(lambda n: f"f{n}"), 0.01, 0.95, True)


@pytest.mark.parametrize("count", [5, 12, 40])
def test_the_interval_is_that_of_yuens_test_in_scipy(count):
    gains = np.random.default_rng(count).standard_t(2, count)
    expected = stats.ttest_ind(gains, np.zeros(count), trim=1.5 / count, equal_var=False)
    assert expected_gain(gains, 0.9).ends == pytest.approx(tuple(expected.confidence_interval(0.9)))


def test_one_huge_gain_does_not_make_tuning_pay():
    result = judged(1.0, *np.linspace(-0.001, 0.001, 33))
    assert (result.verdict, result.chance < 0.01) == ("keep defaults", True)


def test_one_huge_loss_withholds_the_advice_to_tune():
    result = judged(-0.6, *np.linspace(0.02, 0.03, 20))
    assert (result.verdict, result.rests_on_one_family) == ("undecided", True)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_verdict_that_one_family_would_reverse_is_withheld(sign):
    result = judged(*(0.01 + sign * np.array([0.02, 0.019, *[-0.001] * 10])))
    assert (result.verdict, result.influential_family) == ("undecided", "f0")
    assert result.rests_on_one_family and result.gain_without_it == pytest.approx(
        0.01 - sign * 0.001
    )


def test_a_steady_gain_pays_and_too_few_families_give_their_mean():
    assert judged(0.02, 0.03, 0.025, 0.04, 0.03).verdict == "tune"
    few = judged(0.02, 0.03, 0.025, 0.125)
    assert (few.verdict, few.gain.value, few.gain.low) == ("undecided", pytest.approx(0.05), None)
