"""The value `max_features="auto"` of Sipper's Table 1 is replaced by what it used to mean."""

from tuneworth.data.dataset import Array
from tuneworth.models.calls import EstimatorCall


def translate(call: EstimatorCall, y: Array) -> EstimatorCall:
    if call.kwargs.get("max_features") != "auto":
        return call
    return call.given(max_features="sqrt" if call.path.endswith("Classifier") else 1.0)
