"""The repeats of the searches are summarised and compared correctly."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from tuneworth.networks.analysis.repeats import compare_searches, progress_band


def test_a_band_keeps_an_ended_repeat_and_ranks_an_empty_one_lowest():
    curves = {0: [np.nan, np.nan, 0.9], 1: [0.5], 2: [0.6, 0.7, 0.8]}
    rows = [(r, n, score) for r, curve in curves.items() for n, score in enumerate(curve, 1)]
    band = progress_band(pd.DataFrame(rows, columns=["repeat", "cost", "best"]), "cost", "best")
    assert band["median"].tolist() == [0.5, 0.5, 0.8]
    assert band["low"].tolist() == pytest.approx([np.nan, np.nan, 0.5], nan_ok=True)


def compare(**scores):
    def successful_runs(search):
        return pd.DataFrame({"validation_score": scores[search]})

    results = SimpleNamespace(
        name="d", median_repeats=scores, confidence=0.95, successful_runs=successful_runs
    )
    return compare_searches(results).set_index(["first", "second"])


def test_pairs_are_corrected_and_need_enough_repeats():
    pairs = compare(a=np.arange(5) + 10, b=np.arange(5), c=np.arange(5), d=[99, 98], grid=[100])
    assert pairs.loc[("a", "b"), "p_holm"] == pytest.approx(3 * 2 / 252)  # 252 ways to rank 5 of 10
    assert pairs.index[pairs["differ"]].tolist() == [("a", "b"), ("a", "c")]
    assert pairs.loc[("b", "c"), "first_wins"] == 0.5 and len(pairs) == 6
    assert compare(a=[1] * 5, b=[1] * 5)["p_holm"].item() == 1
