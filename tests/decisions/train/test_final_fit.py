"""The final fit runs in a worker, under a time limit."""

import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge

from decision_runs import decide_quickly, linear
from faulty import FAULTS
from tuneworth.decisions.train import final_fit

pytestmark = pytest.mark.slow


class FailsOnAllRows(RegressorMixin, BaseEstimator):
    def __init__(self, fault=None):
        self.fault = fault

    def fit(self, X, y):
        if len(X) == 300:
            FAULTS[self.fault]()
        self.model_ = Ridge().fit(X, y)
        return self

    def predict(self, X):
        return self.model_.predict(X)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("crash", "died of SIGSEGV"),
        ("hang", "timeout: no result within"),
        ("raise", "ZeroDivision"),
    ],
)
def test_a_fault_in_the_final_fit_is_an_error_and_the_caller_lives(fault, cause, monkeypatch):
    monkeypatch.setattr(final_fit, "_EXTRA_SECONDS", 2 if fault == "hang" else 60)
    with pytest.raises(ValueError, match=f"final fit of .* failed .*{cause}"):
        decide_quickly(linear(300), baseline=FailsOnAllRows(fault))
