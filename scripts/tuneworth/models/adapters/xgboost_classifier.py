"""XGBoost has no `class_weight`, so for two classes it is translated to `scale_pos_weight`."""

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.models.calls import EstimatorCall


def translate(call: EstimatorCall, y: Array) -> EstimatorCall:
    model = call.without("class_weight")
    if call.kwargs.get("class_weight") != "balanced":
        return model
    counts = np.unique(y, return_counts=True)[1].tolist()
    return model.given(scale_pos_weight=counts[0] / counts[1]) if len(counts) == 2 else model
