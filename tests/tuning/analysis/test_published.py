"""The interval of a median improvement agrees with SciPy's bootstrap."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tuneworth.tuning.analysis.published import median_interval


def test_the_medians_interval_matches_scipys_bootstrap():
    values = np.random.default_rng(0).normal(5, 2, 200)
    rows = pd.DataFrame({"dataset": range(200), "improvement_pct": values})
    ours = median_interval(rows, {name: name for name in range(200)}, 0.95, 0)
    theirs = stats.bootstrap([values], np.median, method="percentile", rng=0).confidence_interval
    assert ours == pytest.approx(tuple(theirs), abs=0.08)
