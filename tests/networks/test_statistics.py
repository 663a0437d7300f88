"""The network study's scores and statistics, against scikit-learn, simulation and worked cases."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from tuneworth.networks.analysis.rates import (
    accuracy_interval,
    auc_interval,
    widened_for_blocks,
    with_rates,
)
from tuneworth.networks.analysis.repeats import compare_searches, progress_band
from tuneworth.networks.ranking import ranking_key
from tuneworth.networks.records import BinaryScores
from tuneworth.networks.sections.paper_tables import format_clock_time
from tuneworth.networks.train.scores import score_probabilities


@pytest.mark.parametrize("top", [1.0, 0.4], ids=["both answers", "one answer"])
def test_scores_equal_scikit_learns(top):
    rng = np.random.default_rng(0)
    y = (rng.random(300) < 0.3).astype(int)
    probability = (top * (0.3 * y + 0.7 * rng.random(300))).round(1)  # with ties
    scores, answer = with_rates(score_probabilities(y, probability)), probability > 0.5
    expected = {
        "accuracy": metrics.accuracy_score(y, answer),
        "auc": metrics.roc_auc_score(y, probability),
        "mse": metrics.mean_squared_error(y, probability),
        "msle": metrics.mean_squared_log_error(y, probability),
        "specificity": metrics.recall_score(y, answer, pos_label=0),
    }
    for suffix, average in (("", "binary"), ("_weighted", "weighted")):
        rates = metrics.precision_recall_fscore_support(y, answer, average=average, zero_division=0)
        expected |= {f"{n}{suffix}": rates[i] for i, n in enumerate(["precision", "recall", "f1"])}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["one_class"] == (top < 0.5)


def test_accuracy_interval_solves_wilsons_equation():
    for end in accuracy_interval(
        BinaryScores(accuracy=0.81, auc=None, tp=30, tn=51, fp=12, fn=7), 0.95
    ):
        assert abs(0.81 - end) == pytest.approx(1.959964 * np.sqrt(end * (1 - end) / 100))


def test_auc_interval_covers_the_truth():
    rng, y = np.random.default_rng(0), np.repeat([0, 1], [100, 40])
    truth = stats.norm.cdf(1.5 / np.sqrt(2))
    intervals = [auc_interval(y, rng.normal(1.5 * y), 0.9) for _ in range(400)]
    assert np.mean([low < truth < high for low, high in intervals]) == pytest.approx(0.9, abs=0.04)


def test_an_interval_covers_the_truth_where_rows_come_in_groups():
    """A group's 20 rows are all right or all wrong, so 800 rows tell as much as 40."""
    rng, groups, covered = np.random.default_rng(0), np.arange(800) // 20, []
    for _ in range(200):
        is_right = (rng.random(40) < 0.7)[groups]
        right = int(is_right.sum())
        test = BinaryScores(accuracy=right / 800, auc=None, tp=right, tn=0, fp=800 - right, fn=0)
        plain = accuracy_interval(test, 0.95)
        wide = widened_for_blocks(plain, lambda kept, one=is_right: one[kept].mean(), groups, 0.95)
        covered.append([low < 0.7 < high for low, high in (plain, wide)])
    as_independent, as_groups = np.mean(covered, axis=0)
    assert as_independent < 0.5 and 0.91 < as_groups < 0.99


def test_ties_go_to_the_lower_brier_score_and_failures_last():
    trials = [(0.9, 0.1, 1), (0.9, 0.2, 9), (0.9, 0.2, 2), (0.0, 1.0, 3), (None, None, 99)]
    records = [SimpleNamespace(validation=v, brier=brier, seed=seed) for v, brier, seed in trials]
    assert sorted(records, key=ranking_key) == records[::-1]


def test_a_band_keeps_an_ended_repeat_and_ranks_an_empty_one_lowest():
    curves = {0: [np.nan, np.nan, 0.9], 1: [0.5], 2: [0.6, 0.7, 0.8]}
    rows = [(r, n, score) for r, curve in curves.items() for n, score in enumerate(curve, 1)]
    band = progress_band(pd.DataFrame(rows, columns=["repeat", "cost", "best"]), "cost", "best")
    assert band["median"].tolist() == [0.5, 0.5, 0.8]
    assert band["low"].tolist() == pytest.approx([np.nan, np.nan, 0.5], nan_ok=True)


def compare(**scores):
    def finished(search):
        return pd.DataFrame({"validation_score": scores[search]})

    results = SimpleNamespace(name="d", medians=scores, confidence=0.95, finished=finished)
    return compare_searches(results).set_index(["first", "second"])


def test_pairs_are_corrected_and_need_enough_repeats():
    pairs = compare(a=np.arange(5) + 10, b=np.arange(5), c=np.arange(5), d=[99, 98], grid=[100])
    assert pairs.loc[("a", "b"), "p_holm"] == pytest.approx(3 * 2 / 252)  # 252 ways to rank 5 of 10
    assert pairs.index[pairs["differ"]].tolist() == [("a", "b"), ("a", "c")]
    assert pairs.loc[("b", "c"), "first_wins"] == 0.5 and len(pairs) == 6
    assert compare(a=[1] * 5, b=[1] * 5)["p_holm"].item() == 1


def test_clock():
    assert [format_clock_time(59.96), format_clock_time(59440.0)] == ["0:01:00.0", "16:30:40.0"]
