"""Every metric, in both engines, against scikit-learn called directly."""

import math

import numpy as np
import pytest
from sklearn import metrics as sk

from metric_samples import EXPECTED, FEATURES, draw
from tuneworth.metrics import fast, reference
from tuneworth.metrics.reference import ScoringContext
from tuneworth.metrics.settings import METRICS, improvement_pct

EXACT = fast.scorers(weighted=False, exact=True)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", METRICS)
def test_a_metric_equals_scikit_learns_and_the_engines_agree_to_the_bit(name):
    rng = np.random.default_rng(0)
    for _ in range(40):
        truth, output = draw(name, rng)
        score = reference.SCORERS[name](truth, output, ScoringContext(FEATURES))
        assert score == pytest.approx(EXPECTED[name](truth, output), rel=1e-12)
        assert EXACT[name](truth, output, ScoringContext(FEATURES)) == score


@pytest.mark.parametrize("name", METRICS)
def test_the_catalog_knows_which_direction_is_better(name):
    truth, poor = draw(name, np.random.default_rng(1))
    perfect = truth if poor.ndim == 1 else np.eye(3)[truth]
    good, bad = (
        reference.SCORERS[name](truth, out, ScoringContext(FEATURES)) for out in (perfect, poor)
    )
    assert improvement_pct(bad, good, name) > 0


def test_ranking_metrics_follow_the_positive_class():
    truth, scores = np.array([0, 1, 1, 1, 0, 1]), np.array([0.6, 0.7, 0.2, 0.1, 0.9, 0.65])
    got = reference.SCORERS["average_precision"](
        truth, np.c_[scores, 1 - scores], ScoringContext(1, 0)
    )
    assert got == sk.average_precision_score(truth, scores, pos_label=0)


def test_adjusted_r2_is_undefined_without_degrees_of_freedom():
    assert math.isnan(EXACT["adjusted_r2"](np.arange(4.0), np.ones(4), ScoringContext(3)))


def test_improvement_is_the_papers():
    assert improvement_pct(0.5, 0.6, "accuracy") == pytest.approx(20)
    assert improvement_pct(-2.0, -1.0, "r2") == pytest.approx(50)
    assert improvement_pct(0.0, 0.1, "r2") == pytest.approx(10_000)
    assert improvement_pct(4.0, 3.0, "mae") == pytest.approx(25)
