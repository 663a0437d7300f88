"""BayesianRidge's `n_iter`, which Sipper's Table 1 uses, is now called `max_iter`."""

from tuneworth.data.dataset import Array
from tuneworth.models.calls import EstimatorCall


def translate(call: EstimatorCall, y: Array) -> EstimatorCall:
    if "n_iter" not in call.kwargs:
        return call
    return call.without("n_iter").given(max_iter=call.kwargs["n_iter"])
