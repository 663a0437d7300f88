"""The parameter `normalize` of Sipper's Table 1 is replaced by a scaler before the model."""

from tuneworth.data.dataset import Array
from tuneworth.models.calls import EstimatorCall


def translate(call: EstimatorCall, y: Array) -> EstimatorCall:
    model = call.without("normalize")
    if not (call.kwargs.get("normalize") and call.kwargs.get("fit_intercept", True)):
        return model
    scaler = EstimatorCall("sklearn.preprocessing.StandardScaler", {"with_mean": False})
    return EstimatorCall("sklearn.pipeline.make_pipeline", args=(scaler, model))
