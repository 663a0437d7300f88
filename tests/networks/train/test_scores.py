"""A network's scores equal those of scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

from tuneworth.networks.analysis.rates import (
    with_rates,
)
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
