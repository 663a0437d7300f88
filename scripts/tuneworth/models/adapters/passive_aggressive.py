"""The passive-aggressive models are now variants of SGD, in which `C` is called `eta0`."""

from tuneworth.data.dataset import Array
from tuneworth.models.calls import EstimatorCall


def translate(call: EstimatorCall, y: Array) -> EstimatorCall:
    return call.without("C").given(eta0=call.kwargs.get("C", call.kwargs.get("eta0", 1.0)))
