"""A network's scores equal those of scikit-learn."""

import numpy as np
import pytest
from sklearn import metrics

from tuneworth.networks.analysis.rates import with_rates
from tuneworth.networks.scores import score_outputs

# The weights sum to less than 1, so that no count can be mistaken for a number of rows.
every_weighting = pytest.mark.parametrize(
    "weights", [None, np.random.default_rng(1).random(300) / 300], ids=["plain", "weighted"]
)


def rates(y, answer, weights, averages):
    """Return scikit-learn's precision, recall and F1, with the suffix of each kind of average."""
    return {
        name + suffix: value
        for suffix, average in averages.items()
        for name, value in zip(
            ["precision", "recall", "f1"],
            metrics.precision_recall_fscore_support(
                y, answer, average=average, sample_weight=weights, zero_division=0
            ),
            strict=False,
        )
    }


@every_weighting
@pytest.mark.parametrize("top", [1.0, 0.4], ids=["both answers", "one answer"])
def test_binary_scores_equal_scikit_learns(top, weights):
    rng = np.random.default_rng(0)
    y = (rng.random(300) < 0.3).astype(int)
    probability = (top * (0.3 * y + 0.7 * rng.random(300))).round(1)  # This makes ties.
    scores = with_rates(score_outputs("classification", y, probability, weights))
    answer = probability > 0.5
    expected = {
        "accuracy": metrics.accuracy_score(y, answer, sample_weight=weights),
        "auc": metrics.roc_auc_score(y, probability, sample_weight=weights),
        "mse": metrics.mean_squared_error(y, probability, sample_weight=weights),
        "msle": metrics.mean_squared_log_error(y, probability, sample_weight=weights),
        "specificity": metrics.recall_score(y, answer, pos_label=0, sample_weight=weights),
    } | rates(y, answer, weights, {"": "binary", "_weighted": "weighted"})
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert scores["one_class"] == (top < 0.5)


@every_weighting
def test_multiclass_scores_equal_scikit_learns(weights):
    rng = np.random.default_rng(0)
    y = rng.choice(4, 300, p=[0.5, 0.3, 0.15, 0.05])
    probabilities = (rng.random((300, 4)) + 0.3 * np.eye(4)[y]) * [1, 1, 1, 0.01]
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    answer = probabilities.argmax(axis=1)
    expected = {
        "accuracy": metrics.accuracy_score(y, answer, sample_weight=weights),
        "auc": metrics.roc_auc_score(y, probabilities, multi_class="ovr", sample_weight=weights),
        "mse": metrics.brier_score_loss(y, probabilities, sample_weight=weights),
        "one_class": False,
    } | rates(y, answer, weights, {"": "macro", "_weighted": "weighted"})
    scores = score_outputs("classification", y, probabilities, weights)
    assert dict(scores) == pytest.approx(expected)


@every_weighting
def test_regression_scores_equal_scikit_learns(weights):
    y, noise = np.random.default_rng(0).normal(100, 20, (2, 300))
    predictions = y + (noise - 100) / 2
    functions = {
        "r2": metrics.r2_score,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "mse": metrics.mean_squared_error,
    }
    expected = {
        name: score(y, predictions, sample_weight=weights) for name, score in functions.items()
    }
    assert dict(score_outputs("regression", y, predictions, weights)) == pytest.approx(expected)
