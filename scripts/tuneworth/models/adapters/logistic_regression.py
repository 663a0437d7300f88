"""The parameter `penalty` of Sipper's Table 1 is translated to `l1_ratio`.

The liblinear solver now takes only two classes, so with more it is wrapped in one-vs-rest.
"""

import numpy as np

from tuneworth.data.dataset import Array
from tuneworth.models.calls import EstimatorCall


def translate(call: EstimatorCall, y: Array) -> EstimatorCall:
    penalty = call.kwargs.get("penalty", "elasticnet")
    if penalty not in ("l1", "l2", "elasticnet"):
        raise ValueError(
            f"penalty is l1, l2 or elasticnet, not {penalty!r}. For none, use a large C"
        )
    call = call.without("penalty")
    if penalty != "elasticnet":
        call = call.given(l1_ratio=int(penalty == "l1"))
    if call.kwargs.get("solver") == "liblinear" and len(np.unique(y)) > 2:
        return EstimatorCall("sklearn.multiclass.OneVsRestClassifier", args=(call,))
    return call
